"""Where an agent's tools come from, besides its middleware."""
