"""How often a real model's ballots, routes and tasks are valid and right, and what they cost.

    python -m benchmarks.real_model --model local:capable

Stop it at any time: the same command goes on from there. A hosted model takes its key from the
usual variable, and is paid for. The cases and their answers are a model's work.
"""

import argparse
import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchmarks.real_model.cases import KINDS, Case, Score, load_cases
from benchmarks.real_model.running import attempts
from magi_shared.contract.model_spec import canonical
from magi_shared.telemetry import configure_logs


async def run(model: str, cases: Sequence[Case], folder: Path) -> None:
    """A case's file holds its score and all that was said, and is written once it is over."""
    due = [case for case in cases if not (folder / f"{case.name}.json").exists()]
    async for case, score in attempts(model, due):
        partial = folder / "partial"
        partial.write_text(score.model_dump_json(indent=1), "utf-8")
        partial.replace(folder / f"{case.name}.json")
        mark = "right" if score.right else "wrong" if score.valid else "INVALID"
        print(f"{mark:<8}{case.name:<26}{score.seconds:6.0f} s  {score.said[:60]!r}", flush=True)


def report(model: str, cases: Sequence[Case], folder: Path) -> None:
    print(f"\n| {model} | Cases | Valid | Right | Tokens in | Tokens out | Seconds a case | USD |")
    print("|---" * 8 + "|")
    for kind in KINDS:
        files = (folder / f"{case.name}.json" for case in cases if case.kind == kind)
        if scores := [Score.model_validate_json(f.read_bytes()) for f in files if f.exists()]:
            usage = sum((score.usage for score in scores[1:]), scores[0].usage)
            counts = len(scores), sum(s.valid for s in scores), sum(s.right for s in scores)
            seconds = round(sum(score.seconds for score in scores) / len(scores))
            tokens = usage.input_tokens, usage.output_tokens
            figures = (f"{n:,}" for n in (*counts, *tokens, seconds))
            cost = "unknown" if usage.cost_usd is None else f"{usage.cost_usd:.2f}"
            print(f"| {kind.capitalize()}s | {' | '.join(figures)} | {cost} |")
    print(f"\nThe transcripts are in {folder}. Delete one to run its case again.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, type=canonical)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--out", type=Path, default=Path(".benchmarks"), help="For the results")
    options = parser.parse_args()
    folder = options.out / re.sub(r"[^\w.-]+", "_", options.model)
    folder.mkdir(parents=True, exist_ok=True)
    cases = [case for case in load_cases() if case.kind in options.only]
    configure_logs("error")
    with suppress(KeyboardInterrupt):
        asyncio.run(run(options.model, cases, folder))
    report(options.model, cases, folder)


if __name__ == "__main__":
    main()
