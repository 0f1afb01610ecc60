"""What the log of decisions adds up to. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple, get_args

from magi._guard.decision_log import Entry, Step
from magi_shared.guard.programs import name_of
from magi_shared.guard.project import Names
from magi_shared.guard.routine import routine

LEAST_TIMES = 5


class StepStats(NamedTuple):
    step: Step
    calls: int
    share: float
    allowed: int
    denied: int
    asked: int
    model_calls: int
    cost_usd: float | None
    median_s: float


class Suggestion(NamedTuple):
    command: str
    times: int


def by_step(entries: list[Entry]) -> list[StepStats]:
    """A call counts at the step that settled it, with all that it cost on the way there."""
    rows = []
    for step in get_args(Step):
        if settled := [entry for entry in entries if entry.decision.step == step]:
            decisions = [entry.decision for entry in settled]
            permissions = [decision.permission for decision in decisions]
            costs = [each.cost_usd for each in decisions if each.cost_usd is not None]
            row = StepStats(
                step,
                calls=len(settled),
                share=len(settled) / len(entries),
                allowed=permissions.count("allow"),
                denied=permissions.count("deny"),
                asked=permissions.count("ask"),
                model_calls=sum(decision.model_calls for decision in decisions),
                cost_usd=round(sum(costs), 6) if len(costs) == len(settled) else None,
                median_s=median(entry.seconds for entry in settled),
            )
            rows.append(row)
    return rows


def suggestions(entries: Iterable[Entry]) -> list[Suggestion]:
    """Commands that went up the ladder often, and were allowed every time."""
    seen: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for entry in entries:
        for command in entry.unsettled:
            if stem := _stem(command.split()):
                seen[stem].append((command, entry.decision.permission == "allow"))
    found = [
        Suggestion(stem if all(command == stem for command, _ in uses) else f"{stem} *", len(uses))
        for stem, uses in seen.items()
        if len(uses) >= LEAST_TIMES and all(allowed for _, allowed in uses)
    ]
    return sorted(found, key=lambda each: -each.times)


def _stem(words: list[str]) -> str | None:
    """Such as `pytest` or `npm run build`. None where a rule would allow more than was seen."""
    names = routine()["names"]
    length = 1
    while words[length:] and length < 3 and re.fullmatch(r"[a-z][a-z_:-]*|-m", words[length]):
        length += 1
    stem = words[:length]
    runs_anything = Names(f"{names['interpreters']} {names['shells']} {names['never_suggested']}")
    is_module = stem[0].startswith("python") and stem[1:2] == ["-m"] and len(stem) == 3
    programs = stem[2:] if is_module else stem
    if (
        name_of(words)
        or "…" in stem
        or any(p.rpartition("/")[2] in runs_anything for p in programs)
    ):
        return None
    return " ".join(stem)
