"""Erasing content from a log that cannot change."""
