"""The protocol on `/ws`."""
