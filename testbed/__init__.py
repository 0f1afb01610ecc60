"""Real servers and a scripted model on loopback, for tests and benchmarks."""
