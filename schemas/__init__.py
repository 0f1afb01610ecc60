"""Generates docs/schemas/ from the models, and finds changes that would break a client."""
