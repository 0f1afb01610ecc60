"""`magi up --demo`: recorded cases, replayed, on a gateway that takes no questions."""
