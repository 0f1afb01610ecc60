"""The one loop that every agent runs, and what middleware and tools see of it."""
