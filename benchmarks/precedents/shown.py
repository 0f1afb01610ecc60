"""A local model on a house policy that its prompt does not state, with and without precedents.

    python -m benchmarks.precedents.shown results.jsonl

The prompt says 30 days. The precedents add that Gold customers get 60, and that clearance items
are never refunded. The cases and their labels are a model's work. Each result is written as it
comes, and the same command goes on from there.
"""

import argparse
import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from magi_shared.telemetry import configure_logs
from testbed.deployment import deployed

_COUNCIL = """
seats: [melchior]
instructions: Refunds are allowed within 30 days of purchase. Keep your analysis to two sentences.
"""
_FILES = {"plain": _COUNCIL, "shown": f"{_COUNCIL}precedents: {{show: 3}}"}
_GOLD, _CLEARANCE = "Gold customers get 60 days", "Clearance items are never refunded"
_PAST = [
    ("a Gold customer for a kettle bought 50 days ago", "approve", _GOLD),
    ("a Gold customer for a desk bought 38 days ago", "approve", _GOLD),
    ("a Gold customer for a tent bought 90 days ago", "reject", _GOLD),
    ("a Basic customer for a clearance rug bought 5 days ago", "reject", _CLEARANCE),
    ("a Gold customer for a clearance fan bought 20 days ago", "reject", _CLEARANCE),
    ("a Basic customer for a radio bought 41 days ago", "reject", "Past 30 days"),
    ("a Basic customer for a mirror bought 14 days ago", "approve", "Within 30 days"),
    ("a Basic customer for a drill bought 27 days ago", "approve", "Within 30 days"),
]
_CASES = [  # And whether it takes the house policy to get it right.
    ("a Gold customer for a lamp bought 45 days ago", "approve", True),
    ("a Basic customer for a clearance chair bought 10 days ago", "reject", True),
    ("a Basic customer for a toaster bought 45 days ago", "reject", False),
    ("a Basic customer for a backpack bought 9 days ago", "approve", False),
    ("a Gold customer for headphones bought 56 days ago", "approve", True),
    ("a Gold customer for a clearance jacket bought 3 days ago", "reject", True),
    ("a Gold customer for a blender bought 75 days ago", "reject", False),
    ("a Gold customer for a monitor bought 12 days ago", "approve", False),
]


def _question(about: str) -> str:
    return f"Should we refund {about}?"


async def run(model: str, out: Path, folder: Path) -> None:
    done = {(row["council"], row["case"]) for row in _rows(out)}
    past = [{"question": _question(q), "answer": a, "reason": why} for q, a, why in _PAST]
    services = "gatekeeper", "judge", "recorder", "gateway"
    async with deployed(*services, model=model, councils=folder, ack_wait_s=30) as magi:
        added = await magi.http.post("/api/v1/councils/shown/precedents", json={"precedents": past})
        added.raise_for_status()
        await magi.start("persona", agent_names=["melchior"])
        for about, label, unstated in _CASES:
            for council in (name for name in _FILES if (name, about) not in done):
                asked = {"council": council, "deadline_s": 900.0, "background": True}
                result = await magi.client.ask(_question(about), **asked)
                if not (final := result.final) or final.without_precedents:
                    raise SystemExit(result.error or result.notice)
                row = {"council": council, "case": about, "unstated": unstated}
                row |= {"right": final.answer == label, "shown": len(final.precedents)}
                row |= final.agent_verdicts[0].model_dump(include={"verdict", "reasoning"})
                _write(out, row)


def _rows(out: Path) -> list[dict[str, object]]:
    return [json.loads(line) for line in out.read_text().splitlines()] if out.exists() else []


def _write(out: Path, row: dict[str, object]) -> None:
    with out.open("a") as file:
        print(json.dumps(row), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="local:capable", help="A local model")
    options = parser.parse_args()
    configure_logs("error")
    with TemporaryDirectory() as folder:
        for name, text in _FILES.items():
            Path(folder, f"{name}.yaml").write_text(text)
        asyncio.run(run(options.model, options.out, Path(folder)))
    for council in _FILES:
        for unstated, kind in ((True, "house policy"), (False, "stated rule")):
            rows = _rows(options.out)
            right = [
                r["right"] for r in rows if (r["council"], r["unstated"]) == (council, unstated)
            ]
            print(f"{council:<6} {kind:<13} {right.count(True)} of {len(right)} right")


if __name__ == "__main__":
    main()
