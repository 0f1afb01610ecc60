"""The guard's ladder, for the tools whose policy is `council`."""

from magi_persona.runtime.ladder import Ladder


class Guard(Ladder):
    """It has no hooks: the approval gate finds it, so that none comes between it and the tool."""
