"""A decision by precedent among 100,000, against one among 10,000.

    python -m benchmarks.precedents.scale

Two deployments take turns at the same cases, from the request over HTTP to the closed case, with
the real embedding model. To save embedding 110,000 texts, each database is filled directly: its
vectors are those of 200 texts with noise added, and its policy is given and not fitted.
"""

import asyncio
import itertools
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import insert, update

from benchmarks.gauges import at_most
from benchmarks.precedents.in_memory import precedent_of
from magi_recorder.database import Database
from magi_recorder.precedents.index import Entry
from magi_recorder.tables import PRECEDENT_BOOKMARK, PRECEDENTS
from magi_shared.contract.precedents import Wording
from magi_shared.contract.trust import Fit, Policy, PrecedentFit, PrecedentRung, Strength
from magi_shared.domain.precedents import terms_sha256
from magi_shared.models.embedding import Vectors, open_embedder
from magi_shared.telemetry import configure_logs
from testbed.deployment import Deployment, deployed

_SIZES = 10_000, 100_000
_AT_ONCE = 1000
_SERVICES = "gatekeeper", "judge", "recorder", "gateway"
_TEXTS = [
    f"My {thing} {fault} {when}"
    for thing, fault, when in itertools.product(
        ["card", "transfer", "refund", "login", "invoice", "order", "parcel", "app", "pin", "loan"],
        ["was declined", "never came", "is stuck", "was cancelled", "looks wrong"],
        ["today", "again", "last week", "abroad"],
    )
]


async def fill(magi: Deployment, size: int, model: str, vectors: Vectors) -> None:
    database, noise = Database(magi.settings), np.random.default_rng(0)
    for revision, start in enumerate(range(0, size, _AT_ONCE), 1):
        rows = []
        for number in range(start, start + _AT_ONCE):
            at = number % len(_TEXTS)
            wording = Wording(question=f"{_TEXTS[at]} {number}")
            past = precedent_of(number, wording, "approve" if at < 100 else "reject")
            vector = vectors[at] + noise.normal(0, 0.01, vectors.shape[1])
            stored = (vector / np.linalg.norm(vector)).astype("<f2").tobytes()
            row = {"council": "default", "revision": revision, "model": model, "vector": stored}
            row |= Entry.of(past, number)._asdict()
            rows.append(row | {"body": past.model_dump_json().encode()})
        async with database.transaction() as connection:
            await connection.execute(insert(PRECEDENTS), rows)
            await connection.execute(update(PRECEDENT_BOOKMARK).values(revision=revision))
    await database.disconnect()


async def govern(magi: Deployment, size: int, model: str) -> None:
    terms = terms_sha256(await magi.bus.councils.named("default"))
    counts = {"cases": 2000, "covered": 2000, "errors": 0}
    rung = PrecedentRung(agreement=0.9, similarity=0.6, held_out=2000 / size, **counts)
    fit = Fit(
        council_sha256=terms,
        max_error=0.05,
        confidence=0.95,
        threshold=Strength(agreement=1),
        precedents=PrecedentFit(terms_sha256=terms, model=model, until=size, count=size, rung=rung),
        **counts,
    )
    await magi.bus.policies.set(Policy(council="default", fit=fit, audit_rate=0, by="benchmark"))


async def seconds_for(magi: Deployment, text: str) -> float:
    started = time.perf_counter()
    result = await magi.client.ask(text, deadline_s=30.0)
    if not (result.final and result.final.decided_by == "precedent"):
        raise SystemExit(f"Precedents did not decide {text!r}. {result.notice}")
    return time.perf_counter() - started


async def run(folder: Path) -> bool:
    embedder = open_embedder("local")
    vectors = await embedder.embed(_TEXTS)
    async with AsyncExitStack() as running:
        sized = {}
        for size in _SIZES:
            magi = sized[size] = await running.enter_async_context(
                deployed(*_SERVICES, councils=folder)
            )
            await fill(magi, size, embedder.name, vectors)
            await govern(magi, size, embedder.name)
            # A search answers once the index has been read and the model loaded.
            wanted = {"q": _TEXTS[0]}
            await magi.http.get("/api/v1/councils/default/precedents", params=wanted, timeout=60)
        times = [[await seconds_for(sized[size], text) for size in _SIZES] for text in _TEXTS[1::4]]
    small, large = (median(column) for column in zip(*times, strict=True))
    print(f"Medians of {len(times)}: {1000 * small:.0f} ms and {1000 * large:.0f} ms")
    return at_most("A decision among 100,000 precedents, to one among 10,000", large / small, 2)


def main() -> None:
    configure_logs("error")
    with TemporaryDirectory() as folder:
        Path(folder, "default.yaml").write_text("precedents: {decide: true, share: true}")
        sys.exit(not asyncio.run(run(Path(folder))))


if __name__ == "__main__":
    main()
