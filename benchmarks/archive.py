"""Memory and start-up with 500,000 cases against 10,000, all but the last 1,000 in an archive.

    python -m benchmarks.archive [SMALL LARGE [THROUGH_LOG]]

Each store is filled with copies of 200 real cases. No two in a pack have the same text, so copying
does not flatter compression. The last 40,000, or THROUGH_LOG, are stored in the log and moved by
the judge's code. To save time, the others are put straight into the archive, and the database's
rows are copied in SQL.
"""

import asyncio
import hashlib
import random
import re
import shutil
import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from statistics import median

import httpx2
from pydantic import SecretStr

from benchmarks.gauges import at_most, cpu_seconds, resident_mib
from magi import Client
from magi._runtime.nats_server import nats_server
from magi_judge.housekeeping.archiving import Archiving
from magi_recorder.database import FILE
from magi_recorder.projection import Bookmark
from magi_recorder.tables import ACTIVITY, CASES, HANDOFFS, LEDGER
from magi_shared.bus import streams, subjects
from magi_shared.bus.archive.link import Mark
from magi_shared.bus.log import Entry, Log
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus, connect
from testbed.fleet import run_in_folder
from testbed.processes import magi_up
from testbed.scripted_model import Reply, ScriptedModel, Seen, vote

ORIGINALS, YOUNG, AT_ONCE = 200, 1000, 4000
SIZES, THROUGH_LOG = (10_000, 500_000), 40_000
DECISIONS, OLD_CASES, REPEATS = 20, 15, 25
MOST_RATIO, MOST_SHARE = 1.2, 0.2

_WORDS = re.findall(
    r"[a-z]+",
    " ".join(p.read_text() for p in sorted(Path(__file__).parents[1].glob("docs/*/*.md"))),
)
_chance = random.Random(1)

Original = list[Entry]


def prose(words: int) -> str:
    """The manual's words in no order, which compress less than sentences do."""
    return " ".join(_chance.choices(_WORDS, k=words))


def script(_: Seen) -> Reply:
    return vote(analysis=prose(120), rationale=prose(30), seconds=0.4)


def id_of(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()[:32]


def on_disk(folder: Path) -> int:
    """In whole blocks, as `du` counts."""
    while True:
        with suppress(FileNotFoundError):  # The server is removing files.
            return sum(512 * path.stat().st_blocks for path in folder.rglob("*"))


async def decide_originals(folder: Path, env: Mapping[str, str]) -> None:
    """Half are watched, and so have their text in the log as it was streamed, too."""
    with magi_up(folder, env=env) as up:
        async with Client(up.url) as client, httpx2.AsyncClient(trust_env=False) as http:
            for start in range(0, ORIGINALS, 20):
                await asyncio.gather(
                    *(
                        client.ask(prose(40), case_id=id_of(n), stream=bool(n % 2))
                        for n in range(start, start + 20)
                    )
                )
            while not (await http.get(f"{up.url}/api/v1/rebuild")).json().get("caught_up"):
                pass


def copy_of(originals: list[Original], number: int) -> list[tuple[str, bytes]]:
    old, new = id_of(number % ORIGINALS), id_of(number)
    old_bytes, new_bytes = old.encode(), new.encode()
    return [
        (entry.subject.replace(old, new), entry.data.replace(old_bytes, new_bytes))
        for entry in originals[number % ORIGINALS]
    ]


async def archive_copies(bus: Bus, originals: list[Original], numbers: range) -> None:
    """As if they had been in the log, which goes on after their sequences."""
    assert bus.archive
    archive, seqs = await bus.archive.begin(), count(await bus.log.last_seq() + 1)
    for start in range(0, len(numbers), AT_ONCE):
        await archive.put(
            {
                id_of(number): [Entry(next(seqs), *copy) for copy in copy_of(originals, number)]
                for number in numbers[start : start + AT_ONCE]
            }
        )
    await bus.js.purge_stream(streams.CASES, seq=(following := next(seqs)))
    await bus.archive.set_mark(Mark(id=archive.id, through=following - 1), after=0)
    assert await bus.log.last_seq() == following


async def store_copies(bus: Bus, originals: list[Original], numbers: range) -> None:
    for number in numbers:
        copies = copy_of(originals, number)
        for copy in copies[:-1]:
            await bus.nats.publish(*copy)
        if number % 50 == 49 or number == numbers[-1]:
            await bus.js.publish(*copies[-1], timeout=120)
        else:
            await bus.nats.publish(*copies[-1])
    await pass_over(bus)


async def pass_over(bus: Bus) -> None:
    """The cases are finished, so no worker is to take them up."""
    following = await bus.log.last_seq() + 1
    for queue in await bus.js.consumers_info(streams.CASES):
        await bus.js.reset_consumer(streams.CASES, queue.name, following)


async def fill(folder: Path, size: int, through_log: int) -> float:
    """Gives the archive's size on disk over the size that its cases had in the log."""
    in_log, moving_s, spent_s = 0, 0.0, 0.0
    place = {"archive_url": str(folder / "archive"), "archive_after_days": 1e-9}
    async with (
        nats_server(folder, port=0, fsync=False) as server,
        connect(Settings(nats_url=(SecretStr(server.url),), **place), "archive") as bus,  # type: ignore[arg-type]
    ):
        assert bus.archive
        by_case = defaultdict(list)
        async for entry in bus.log.read(">"):
            by_case[subjects.case_id_in(entry.subject)].append(entry)
        originals = [by_case[id_of(number)] for number in range(ORIGINALS)]
        mover, first = Archiving(bus, bus.archive), max(size - through_log, ORIGINALS)
        await pass_over(bus)
        assert await mover.sweep() == ORIGINALS
        await archive_copies(bus, originals, range(ORIGINALS, first))
        # Like an inbox's record, it stays, and keeps the start of the stream from being cut off.
        await bus.log.append(subjects.cleared("benchmark", "stays"), b"")
        for start in range(first, size - YOUNG, AT_ONCE):
            await store_copies(bus, originals, range(start, min(start + AT_ONCE, size - YOUNG)))
            before, began = await bus.log.size(), time.perf_counter()
            cpu = time.process_time() + cpu_seconds(server.process.pid)
            await mover.sweep()
            spent_s += time.process_time() + cpu_seconds(server.process.pid) - cpu
            moving_s += time.perf_counter() - began
            in_log += before - await bus.log.size()
            print(
                f"  NATS's files after a move: {on_disk(folder / 'jetstream') >> 10:,} KiB",
                flush=True,
            )
        assert not await Log(bus.rpc).last(subjects.case("*", "closed")), "some did not move"
        await store_copies(bus, originals, range(size - YOUNG, size))
        last = await bus.log.last(subjects.state(id_of(size - 1), "outcome"))
        assert last
        span = max(entry.seq for original in originals for entry in original)
    copy_rows(folder, size, span, Bookmark.at(last))
    moved = size - YOUNG - first
    before_each, after_each = in_log / moved, on_disk(folder / "archive") / (size - YOUNG)
    print(
        f"{size:,} cases: {moved:,} moved at {moved / moving_s:.0f} a second and "
        f"{1000 * spent_s / moved:.2f} ms of CPU each; a case takes {before_each:,.0f} bytes in "
        f"the log and {after_each:,.0f} in the archive",
        flush=True,
    )
    return after_each / before_each


def copy_rows(folder: Path, size: int, span: int, bookmark: Bookmark) -> None:
    """A copy's rows get sequences below 0, which no later row can collide with."""
    numbers = {id_of(number): number for number in range(ORIGINALS)}
    file = folder / FILE
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("PRAGMA cache_size = -2000000")
        database.execute("PRAGMA journal_mode = OFF")
        database.create_function("id_of", 2, lambda id, n: id_of(numbers[id] + n * ORIGINALS))
        database.execute("CREATE TEMP TABLE copies (n)")
        database.executemany("INSERT INTO copies VALUES (?)", zip(range(1, size // ORIGINALS)))
        changed = dict.fromkeys(("case_id", "conversation_id"), "id_of(case_id, n)")
        changed["seq"] = f"seq - n * {span + 1}"
        for table in (CASES, HANDOFFS, ACTIVITY, LEDGER):
            columns = ", ".join(f'"{name}"' for name in table.c.keys())  # noqa: SIM118
            values = ", ".join(changed.get(c.name, f'"{c.name}"') for c in table.c)
            database.execute(
                f"INSERT INTO {table.name} ({columns}) SELECT {values} FROM copies, {table.name}"
            )
        database.execute("UPDATE magi_bookmark SET seq = ?, subject = ?, sha256 = ?", bookmark)


async def measure(folder: Path, size: int, env: Mapping[str, str]) -> dict[str, float]:
    start = time.perf_counter()
    with magi_up(folder, env={**env, "MAGI_ARCHIVE_URL": str(folder / "archive")}) as up:
        pid = up.process.pid
        found = {"start-up, s": time.perf_counter() - start, "start-up, s of CPU": cpu_seconds(pid)}
        async with Client(up.url) as client:
            await client.ask("Ship it?")
            before, reading = cpu_seconds(pid), []
            for _ in range(DECISIONS):  # The client names each id, so each is looked up.
                assert (await client.ask("Ship it?")).approved
            await asyncio.sleep(5)  # The judge has then looked for cases to move.
            found["CPU a decision, ms"] = 1000 * (cpu_seconds(pid) - before) / DECISIONS
            for number in range(0, size - YOUNG, (size - YOUNG) // OLD_CASES):
                start = time.perf_counter()
                events = [event async for event in client.events(id_of(number))]
                reading.append(time.perf_counter() - start)
                assert events[-1].result
        found["reading an archived case, ms"] = 1000 * median(reading)
        return found | {"memory, MiB": resident_mib(pid)}


async def compare(folder: Path, small: int, large: int, env: Mapping[str, str]) -> bool:
    found: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for size in (small, large) * REPEATS:
        for name, value in (await measure(folder / str(size), size, env)).items():
            found[name][size].append(value)
    met = []
    for name, by_size in found.items():
        # A busy machine only ever adds to a time.
        few, many = (
            median(by_size[size]) if "memory" in name else min(by_size[size])
            for size in (small, large)
        )
        met.append(at_most(f"{name}: {many:.3g} over {few:.3g}", many / few, MOST_RATIO))
    return all(met)


async def trial(folder: Path) -> bool:
    small, large = sizes = [int(size) for size in sys.argv[1:3] or SIZES]
    through_log = int(sys.argv[3]) if sys.argv[3:] else THROUGH_LOG
    async with ScriptedModel(script) as model:
        await decide_originals(folder / "originals", model.env)
        model.script = lambda _: vote()
        shares = []
        for size in sizes:
            shutil.copytree(folder / "originals", folder / str(size))
            shares.append(await fill(folder / str(size), size, through_log))
        is_small = at_most("the archive's size over the log's", max(shares), MOST_SHARE)
        return await compare(folder, small, large, model.env) and is_small


if __name__ == "__main__":
    run_in_folder(trial)
