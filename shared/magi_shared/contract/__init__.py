"""The released types: requests, results, events and settings that users write. It does no I/O."""
