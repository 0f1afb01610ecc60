"""Putting the rows of a table to a council, within a budget, so that a run can be resumed."""
