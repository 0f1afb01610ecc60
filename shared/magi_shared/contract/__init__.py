"""The messages that users' programs depend on. Pure data, with no I/O."""
