"""How often a finding that two of three reviewers make is right, on recorded findings.

    python -m benchmarks.review FILE [--json]

Each line of FILE is a pull request, with the number of its known `faults` and, by reviewer, its
`findings`. A finding has a `text`, and the `faults` that it matches. Every three of the reviewers
sit as a council, and their findings go through MAGI's own merging. A merged finding is right if
the member that is shown matches a fault that no earlier finding caught.
"""

import argparse
import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from magi_shared.contract.findings import Finding
from magi_shared.domain.review.merging import merge


class Recorded(BaseModel):
    text: str
    faults: set[int]


class PullRequest(BaseModel):
    faults: int
    findings: dict[str, list[Recorded]]


def score(pulls: Sequence[PullRequest], council: Sequence[str], voices: int) -> dict[str, float]:
    shown = right = found = 0
    for pull in pulls:
        said = [(name, each) for name in council for each in pull.findings.get(name, [])]
        # The records name no file or line, so only their words can join them.
        blank = Finding(path="", line=0, end_line=0, quote="", severity="high", title="", detail="")
        findings = [
            blank.model_copy(update={"id": str(index), "detail": each.text, "seats": [name]})
            for index, (name, each) in enumerate(said)
        ]
        caught: set[int] = set()
        for finding in merge(findings):
            if len(finding.seats) >= voices:
                faults = said[int(finding.id)][1].faults
                shown, right = shown + 1, right + bool(faults - caught)
                caught |= faults
        found += len(caught)
    precision, recall = right / (shown or 1), found / (sum(pull.faults for pull in pulls) or 1)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return {"precision": precision, "recall": recall, "f1": f1}


def mean_score(pulls: Sequence[PullRequest], seats: int, voices: int) -> dict[str, float]:
    reviewers = sorted({name for pull in pulls for name in pull.findings})
    if len(reviewers) < seats:
        raise SystemExit(f"The file has {len(reviewers)} reviewers, and a council needs {seats}.")
    scores = [score(pulls, council, voices) for council in combinations(reviewers, seats)]
    return {name: round(fmean(each[name] for each in scores), 4) for name in scores[0]}


def read(file: Path) -> list[PullRequest]:
    lines = file.read_text("utf-8-sig").split("\n")
    return [PullRequest.model_validate_json(line) for line in lines if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    pulls = read(arguments.file)
    if arguments.json:
        print(json.dumps(mean_score(pulls, seats=3, voices=2)))
        return
    rows = {"One reviewer": (1, 1), "Any of three": (3, 1), "Two of three": (3, 2)}
    for title, (seats, voices) in rows.items():
        scores = mean_score(pulls, seats, voices)
        print(title, *(f"{name} {value:.3f}" for name, value in scores.items()), sep="  ")


if __name__ == "__main__":
    main()
