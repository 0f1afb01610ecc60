"""The inbox: an input is classified and dispatched, and comes back if its work fails."""
