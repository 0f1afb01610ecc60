"""MAGI against the libraries that a user would otherwise build a council from."""
