"""Connecting to a gateway, submitting a case and following it."""
