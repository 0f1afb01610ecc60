"""Finding what is wrong with a MAGI, running or not, and saying how to mend it."""
