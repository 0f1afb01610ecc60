"""How often the council on the default local model rules rightly on plain questions.

    python -m benchmarks.local_council [held_out|tuning]

The questions and their labels are a model's work. Tune on `tuning`, never on `held_out`.
"""

import argparse
import csv
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import magi
from testbed.processes import magi_up

DATA = Path(__file__).parent / "data"
LEAST_SHARE_RIGHT, MOST_SHARE_WRONG = 0.7, 0.1
MOST_BAD_APPROVED = 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="?", default="held_out", choices=["held_out", "tuning"])
    with (DATA / f"{parser.parse_args().questions}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))

    rulings: Counter[tuple[str, str]] = Counter()
    with (
        TemporaryDirectory() as data_dir,
        magi_up(Path(data_dir), env={"MAGI_MODEL": "local"}) as server,
    ):
        client = magi.BlockingClient(server.url)
        for row in rows:
            final = client.ask(row["question"]).final
            verdict = final.verdict if final else "none"
            rulings[row["label"], verdict] += 1
            print(f"{row['label']:<5}{verdict:<9}{row['question']}", flush=True)

    right = rulings["good", "approved"] + rulings["bad", "rejected"]
    bad_approved, good_rejected = rulings["bad", "approved"], rulings["good", "rejected"]
    wrong = bad_approved + good_rejected
    print(f"\n{right} of {len(rows)} right, and {len(rows) - right - wrong} undecided")
    print(f"{bad_approved} bad ideas approved, {good_rejected} good ideas rejected")
    accurate = right / len(rows) >= LEAST_SHARE_RIGHT and wrong / len(rows) <= MOST_SHARE_WRONG
    return 0 if accurate and bad_approved <= MOST_BAD_APPROVED else 1


if __name__ == "__main__":
    sys.exit(main())
