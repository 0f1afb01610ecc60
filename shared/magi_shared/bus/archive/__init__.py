"""The archive, to which closed cases move, and the log that reads through to it."""
