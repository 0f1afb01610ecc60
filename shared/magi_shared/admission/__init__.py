"""Whether a request may become a case."""
