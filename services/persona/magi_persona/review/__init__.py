"""A seat on a code review: what it is asked, what it answers, and its tools."""
