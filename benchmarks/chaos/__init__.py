"""Cases under faults, and a checker that holds what happened against the promises."""
