"""What a provider's response says of its rate limits. Pure."""

import math
import re
from collections.abc import Mapping
from typing import get_args

from magi_shared.models.vocabulary import Limit, Measure, Throttled

# Anthropic's headers, and OpenAI's, which most other providers copy.
_HEADERS = ("anthropic-ratelimit-{measure}-{figure}", "x-ratelimit-{figure}-{measure}")
_NAMES = [
    (measure, form.format(measure=measure.replace("_", "-"), figure="{}"))
    for form in _HEADERS
    for measure in get_args(Measure)
]
_WAIT_IN_WORDS = re.compile(r"(?:try again in|retry in|retry after) ([\d.]+) ?(ms|s)", re.I)


def limits_in(headers: Mapping[str, str]) -> tuple[Limit, ...]:
    return tuple(
        Limit(measure, per_minute, _number(headers.get(name.format("remaining"))))
        for measure, name in _NAMES
        if (per_minute := _number(headers.get(name.format("limit"))))
    )


def retry_after_s(headers: Mapping[str, str], said: str) -> float | None:
    if (milliseconds := _number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    if (seconds := _number(headers.get("retry-after"))) is not None:
        return seconds
    if (found := _WAIT_IN_WORDS.search(said)) and (amount := _number(found[1])) is not None:
        return amount / 1000 if found[2].lower() == "ms" else amount
    return None


def throttling_in(headers: Mapping[str, str], said: str) -> Throttled:
    measure: Measure = "tokens" if "token" in said.lower() else "requests"
    return Throttled(limits_in(headers), measure, retry_after_s(headers, said))


def _number(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
