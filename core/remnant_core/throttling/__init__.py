"""Refuse a key that calls too often, and a tenant that outruns the workers. A request waits for neither check."""
