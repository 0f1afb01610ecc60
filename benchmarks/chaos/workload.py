"""The seeded cases, and the model that plays their parts."""

import random
import re
import time
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.chaos.errands import play_teller
from benchmarks.chaos.evidence import (
    LARGEST_MESSAGE,
    PERSONAS,
    Call,
    Errand,
    Part,
    Plan,
    Poisoned,
    Spree,
    seal,
)
from benchmarks.chaos.journal import Journal
from testbed.scripted_model import Reply, Seen, vote

_SHORT_DEADLINE_S = 15
_SHARE_UNWATCHED = 0.3
_CAP_USD, _CASES_A_SPREE = 0.06, 48
"""The cap is enough for about a dozen."""

_MISHAPS: dict[int, tuple[Part, Part, Part]] = {
    5: ("approve", "approve", "bad_key"),
    15: ("reject", "reject", "refusal"),
    25: ("approve", "reject", "bad_key"),
    35: ("approve", "approve", "hang"),
    55: ("approve", "approve", "refusal"),
    75: ("approve", "bad_key", "refusal"),
    85: ("reject", "reject", "hang"),
}
"""By place in each hundred cases: those with seats that fail. Two of them can give no ruling."""


def plan_cases(count: int, ways: Sequence[str], seed: int, *, mishaps: bool = True) -> list[Plan]:
    chance = random.Random(seed)
    plans = []
    for number in range(count):
        mishap = _MISHAPS.get(number % 100) if mishaps else None
        votes: list[Part] = ["approve", "approve", "reject"]
        parts = chance.sample(mishap, 3) if mishap else chance.choices(votes, k=3)
        plan = Plan(
            case_id=f"case-{number}",
            parts=dict(zip(PERSONAS, parts, strict=True)),
            rule="majority" if mishap else chance.choice(["majority", "unanimous"]),
            way=chance.choice(ways),
            model_s=chance.uniform(0.3, 3),
            stream=chance.random() >= _SHARE_UNWATCHED,
            hop_after=chance.choice([None, chance.randint(1, 20)]),
        )
        plans.append(replace(plan, deadline_s=_SHORT_DEADLINE_S) if "hang" in parts else plan)
    return plans


def plan_sprees(count: int, seed: int) -> list[Spree]:
    def spree(number: int) -> Spree:
        plans = plan_cases(_CASES_A_SPREE, ["capped"], seed + number, mishaps=False)
        key = f"capped-{number}"
        return Spree(key, _CAP_USD, tuple(replace(p, case_id=f"{key}-{p.case_id}") for p in plans))

    return [spree(number) for number in range(count)]


class Playbook:
    """The model's script. It notes every call."""

    def __init__(self, plans: Sequence[Plan], errands: Sequence[Errand], journal: Journal) -> None:
        self.plans = {plan.case_id: plan for plan in plans}
        self.errands = {errand.case_id: errand for errand in errands}
        self.poisoned: dict[str, Poisoned] = {}
        self.begun: set[str] = set()
        """The poisoned cases for which the model has been called."""
        self._journal = journal
        self.storm: int | None = None
        """The status with which every call is refused for now."""

    def __call__(self, seen: Seen) -> Reply:
        if found := re.search(r"<(errand-\d+)>", seen.messages[0][1]):
            errand = self.errands[found[1]]
            return Reply(status=self.storm) if self.storm else play_teller(errand, seen)
        if found := re.search(r"<(poisoned-\d+)>", seen.messages[0][1]):
            self.begun.add(found[1])
            return _play_poisoned(self.poisoned[found[1]])
        plan, persona = self.plans[re.findall(r"<([\w-]*case-\d+)>", seen.prompt)[-1]], seen.persona
        assert persona
        reply = Reply(status=self.storm) if self.storm else _play(plan, persona)
        prompt = "\n".join([seen.system, *(text for _, text in seen.messages)])
        self._journal.note("calls", Call(plan.case_id, persona, prompt, reply.status, time.time()))
        return reply


def _play(plan: Plan, persona: str) -> Reply:
    part, words = plan.parts[persona], seal(persona)
    # A seat that fails has written an approval by then, which must not count.
    reply = vote(
        "reject" if part == "reject" else "approve",
        analysis=f"{words} " * 12,
        rationale=words,
        seconds=plan.model_s,
        deltas=6,
    )
    match part:
        case "bad_key":
            return Reply(status=401)
        case "refusal":
            return replace(reply, stop="refusal")
        case "hang":
            return replace(reply, fault="silence")
    return reply


def _play_poisoned(case: Poisoned) -> Reply:
    """The seats hold on for the garbage, or else cast votes that fit only one at a time."""
    return vote(fault="silence") if case.subject else vote(analysis="a" * (LARGEST_MESSAGE // 2))
