"""Tenants, keys, and what a caller may see and do."""
