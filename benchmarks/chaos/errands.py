"""Tasks that pay through a real MCP server, each payment needing one approval or two."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.chaos.evidence import Errand, Payment
from testbed.mcp_server import over_stdio
from testbed.scripted_model import Reply, Seen

_VOICES = [(True,), (True, True), (True, False), (False, True), (False, False), (True, True)]


def plan_errands(count: int, seed: int) -> list[Errand]:
    """Each makes one payment, and then two in parallel. Every other errand takes two people."""
    chance = random.Random(seed)

    def payments(case_id: str, people: int) -> Iterator[Payment]:
        for number in range(3):
            yield Payment(
                payee=f"{case_id}/{number}",
                amount=chance.randint(1, 1000),
                seconds=round(chance.uniform(0, 6), 1),
                voices=chance.choice([voices for voices in _VOICES if len(voices) >= people]),
            )

    sizes = {f"errand-{number}": 1 + number % 2 for number in range(count)}
    return [
        Errand(id, tuple(payments(id, people)), chance.randint(1, 30), people)
        for id, people in sizes.items()
    ]


def hire_tellers(folder: Path, ledger: Path) -> None:
    """They name no policy, so the default must hold: a person approves an MCP server's tools."""
    teller = {
        "role": "a teller",
        "role_description": "You make payments.",
        "mcp_servers": {"bank": over_stdio(ledger, tools=["pay"])},
    }
    folder.mkdir()
    (folder / "teller.yaml").write_text(json.dumps(teller))
    treasurer = teller | {"approvers": {"count": 2, "not_requester": True}}
    (folder / "treasurer.yaml").write_text(json.dumps(treasurer))


def play_teller(errand: Errand, seen: Seen) -> Reply:
    steps = (errand.payments[:1], errand.payments[1:])
    if seen.step >= len(steps):
        return Reply("Done.")
    calls = [("bank__pay", payment.arguments) for payment in steps[seen.step]]
    return Reply("Paying.", calls=calls, seconds=0.3, deltas=2)
