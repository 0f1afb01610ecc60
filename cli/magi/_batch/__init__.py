"""Putting many questions to a council, and paying for each once."""
