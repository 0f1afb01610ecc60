"""What precedents decide, how fast, and what showing them does for a real model."""
