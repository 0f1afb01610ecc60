"""Each runs in an environment of its own, with nothing of MAGI installed."""
