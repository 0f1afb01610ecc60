"""Which faults strike, in what order and for how long. Pure."""

import random
from dataclasses import dataclass
from itertools import cycle

from benchmarks.chaos.stage import SERVICES

JUDGES = ("judge", "judge-2")
GARBLED = {
    "a claim": "magi.record.{}.claim",
    "an outcome": "magi.record.{}.outcome",
    "a handoff": "magi.case.{}.handoff.CASPER.turns.CASPER-3.1.2",
}


@dataclass(frozen=True)
class Fault:
    kind: str
    target: str
    """A target has one fault at a time."""
    seconds: float
    how: str = ""
    """Which links a partition cuts and how, whose disks fill, or what the poison is."""
    ahead_s: int = 0
    """How fast a skewed clock is."""

    @property
    def targets(self) -> tuple[str, ...]:
        return JUDGES if self.target == "judges" else (self.target,)

    def __str__(self) -> str:
        how = f"{self.ahead_s:+} s" if self.ahead_s else self.how
        return f"{self.kind} {self.target}{f' ({how})' if how else ''}, {self.seconds:.0f} s"


FAULTS_A_ROUND = 50

_SECONDS = {
    "kill": (0, 6),
    "cut": (0, 6),
    "pause": (2, 14),
    "drop": (0, 0),
    "stop": (3, 15),
    "429": (2, 40),
    "529": (2, 7),
    "move": (0, 3),
    "poison": (0, 0),
    "partition": (3, 14),
    "full": (3, 10),
    "skew": (5, 20),
}
"""A pause may outlast the ack wait of 10 s. A storm of 529s never outlasts five tries."""
_SKEW_S = (5, 45)

_ON_NATS = ["kill", "partition", "pause", "partition", "drop", "partition", "full"]
_HOWS = {
    "partition": [
        f"{links}, {manner}"
        for links in ("the leader", "a follower", "one link", "every link")
        for manner in ("silent", "reset")
    ],
    "full": ["the leader", "a follower", "every node"],
    "poison": [*GARBLED, "too large"],
}
_ELSEWHERE = [
    *((kind, service) for kind in ("kill", "pause") for service in SERVICES),
    *[("cut", "agents"), ("cut", "personas")] * 2,
    ("drop", "clients"),
    ("stop", "database"),
    ("429", "model"),
    ("529", "model"),
    ("poison", "log"),
]
_MOVES_AT, _FIRST_MOVES_AT = (10, 24, 38), (36, 39, 42)
"""At first nothing is old enough to move."""
_ONCE = {
    3: Fault("skew", "gateway", 20, ahead_s=3600),
    5: Fault("skew", "gatekeeper", 1, ahead_s=-3600),
    6: Fault("skew", "melchior", 1, ahead_s=3600),
    8: Fault("529", "model", 20),
}
"""By round. These outlast any deadline or the retries, which a run of few cases cannot afford."""

SHORT = (
    Fault("kill", "nats", 1),
    Fault("poison", "log", 0, "too large"),
    Fault("kill", "melchior", 0),
    Fault("pause", "casper", 12),
    Fault("cut", "agents", 0),
    Fault("429", "model", 20),
    Fault("stop", "database", 4),
    Fault("kill", "gateway", 0),
    Fault("partition", "nats", 8, "the leader, silent"),
    Fault("skew", "balthasar", 8, ahead_s=40),
    Fault("kill", "judge", 0),
    Fault("kill", "gatekeeper", 0),
    Fault("skew", "gateway-2", 8, ahead_s=-40),
    Fault("drop", "nats", 0),
    Fault("pause", "nats", 6),
    Fault("drop", "clients", 0),
    Fault("cut", "personas", 0),
    Fault("529", "model", 3),
    Fault("full", "nats", 4, "the leader"),
    Fault("pause", "gateway-2", 3),
    Fault("poison", "log", 0, "an outcome"),
    Fault("move", "judges", 0),
)
"""Every kind of fault, in a fixed order."""


def deal(rounds: int, seed: int) -> list[Fault]:
    """Each round has every kind of fault, shuffled. Those of NATS are evenly spread through it."""
    chance = random.Random(seed)
    hows = {kind: cycle(chance.sample(all, len(all))) for kind, all in _HOWS.items()}

    def drawn(kind: str, target: str) -> Fault:
        seconds, how = chance.uniform(*_SECONDS[kind]), next(hows[kind]) if kind in hows else ""
        ahead_s = chance.choice((-1, 1)) * chance.randint(*_SKEW_S) if kind == "skew" else 0
        return Fault(kind, target, seconds, how, ahead_s)

    faults: list[Fault] = []
    for number in range(rounds):
        dealt = [drawn(*pair) for pair in _ELSEWHERE]
        dealt += [_ONCE[number]] if number in _ONCE else []
        spare = FAULTS_A_ROUND - len(dealt) - len(_ON_NATS) - len(_MOVES_AT)
        dealt += [drawn("skew", service) for service in chance.choices([*SERVICES], k=spare)]
        chance.shuffle(dealt)
        for place in _MOVES_AT if number else _FIRST_MOVES_AT:
            dealt.insert(place, drawn("move", "judges"))
        for place, kind in enumerate(chance.sample(_ON_NATS, len(_ON_NATS))):
            dealt.insert(place * FAULTS_A_ROUND // len(_ON_NATS), drawn(kind, "nats"))
        faults += dealt
    return faults
