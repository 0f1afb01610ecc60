"""The MAGI client."""
