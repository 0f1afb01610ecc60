"""Removing what has expired or is no longer kept."""
