"""Benchmarks of `magi review`."""
