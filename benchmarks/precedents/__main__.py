"""How many cases precedents decide, and how many wrongly, once calibrated for 5% at 95%.

    python -m benchmarks.precedents TRAIN.csv TEST.csv --labels 3000 --seeds 10 --json

Both files have the columns `text` and `category`. TRAIN's rows are the precedents, and TEST's are
the cases. They go through the recorder's own embedding, index, calibration and decision, in this
process and with no bus. Vectors are kept under `.benchmarks`, so a file is embedded once.
"""

import argparse
import asyncio
import hashlib
import json
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks.precedents.in_memory import MODEL, council_of, decide, index_of
from magi_recorder.precedents.fitting import calibrate
from magi_recorder.precedents.vectors import vectors_of
from magi_shared.contract.errors import Refusal
from magi_shared.contract.precedents import FitRequest, Wording
from magi_shared.domain.precedents import text_of
from magi_shared.models.embedding import Embedder, Vectors, open_embedder
from magi_shared.settings import Settings
from magi_shared.tables.table import Table

_MAX_ERROR, _RISK = 0.05, 0.05
_AT_ONCE = 64


class Labelled(NamedTuple):
    wordings: list[Wording]
    answers: list[str]
    vectors: Vectors


def read(path: Path, embedder: Embedder, cache: Path) -> Labelled:
    table = Table(path, "category")
    text, category = table.require("text"), table.require("category")
    rows = [row for row in table.rows() if row.text(text) and row.text(category)]
    if not rows:
        raise Refusal("invalid_request", f"{path} has no row with both a text and a category")
    wordings = [text_of(row.text(text)) for row in rows]
    texts = [wording.text for wording in wordings]
    kept = cache / f"{hashlib.sha256(json.dumps([embedder.name, texts]).encode()).hexdigest()}.npy"
    if not kept.exists():
        print(f"Embedding {len(texts):,} texts of {path.name}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        np.save(kept, asyncio.run(_embedded(embedder, texts)))
    return Labelled(wordings, [row.text(category) for row in rows], np.load(kept))


async def _embedded(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    starts = range(0, len(texts), _AT_ONCE)
    return np.concatenate([await vectors_of(embedder, texts[at : at + _AT_ONCE]) for at in starts])


def run(train: Labelled, test: Labelled, labels: int, seed: int) -> dict[str, float]:
    chosen = random.Random(seed).sample(range(len(train.answers)), labels)
    council = council_of(train.answers)
    # Each row's group is named for the seed, so that each seed holds out other rows.
    past = [(train.wordings[at], train.answers[at]) for at in chosen]
    index = index_of(past, train.vectors[chosen], salt=str(seed))
    wanted = FitRequest.model_construct(council=council, max_error=_MAX_ERROR, risk=_RISK)
    found = calibrate(index, MODEL, wanted)
    print(f"Seed {seed}: {found.message}", file=sys.stderr)
    right = [
        answer == truth
        for wording, truth, vector in zip(*test, strict=True)
        if (answer := decide(index, council, found.fit, wording, vector))
    ]
    error = right.count(False) / len(right) if right else 0
    return {"seed": seed, "coverage": len(right) / len(test.answers), "error": error}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--labels", type=int, help="How many of TRAIN's rows. By default, all")
    parser.add_argument("--seed", type=int, help="Run this seed alone")
    parser.add_argument("--seeds", type=int, default=10, help="Or else the mean of this many")
    parser.add_argument("--cache", type=Path, default=Path(".benchmarks/vectors"))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.seeds < 1 or (options.labels is not None and options.labels < 1):
        parser.error("--seeds and --labels must be at least 1")
    embedder = open_embedder(Settings().embedding_model)
    try:
        train, test = (read(p, embedder, options.cache) for p in (options.train, options.test))
    except Refusal as refusal:
        parser.error(str(refusal))
    labels = min(options.labels or len(train.answers), len(train.answers))
    seeds = range(options.seeds) if options.seed is None else [options.seed]
    runs = [run(train, test, labels, seed) for seed in seeds]
    coverage, error = (mean(each[name] for each in runs) for name in ("coverage", "error"))
    if options.json:
        print(json.dumps({"coverage": coverage, "error": error, "labels": labels, "runs": runs}))
    else:
        print(f"With {labels:,} labels: coverage {coverage:.4f}, error {error:.4f}")


if __name__ == "__main__":
    main()
