"""Reading the log once, and giving each client its cases' events."""
