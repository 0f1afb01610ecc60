"""`magi replay` and `magi up --demo`: recorded cases, on a gateway that takes no questions."""
