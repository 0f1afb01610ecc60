"""The checks of `magi doctor`."""
