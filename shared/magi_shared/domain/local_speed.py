"""How long to allow a model that runs on a plain processor.

Each seat is allowed about three times as long as `local:capable` takes on two cores.
"""

import math

_CHARACTERS_READ_A_SECOND = 12
_TOKENS_WRITTEN_A_SECOND = 1.5
_PROMPT_CHARACTERS, _ANSWER_TOKENS = 2500, 600
_LONGEST_S = 3.0 * 3600


def reading_s(characters: int) -> float:
    return min(characters / _CHARACTERS_READ_A_SECOND, _LONGEST_S)


def deadline_s(characters: int, seats: int) -> float:
    """For each seat to read its own prompt and this much more, and to answer."""
    one = reading_s(_PROMPT_CHARACTERS + characters) + _ANSWER_TOKENS / _TOKENS_WRITTEN_A_SECOND
    return min(60.0 * math.ceil(one * math.ceil(seats / 3) / 60), _LONGEST_S)
