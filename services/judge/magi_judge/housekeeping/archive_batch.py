"""Choosing what to move to the archive next, by one pass along the start of the log."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime

from nats.js.errors import APIError
from pydantic_core import to_json

from magi_shared.bus import streams, subjects
from magi_shared.bus.archive import keys
from magi_shared.bus.archive.archive import Archive
from magi_shared.bus.log import Entry, Log
from magi_shared.stores.connection import Bus

_MOST_CASES, _MOST_BYTES = 2000, 32 << 20
_NO_SUCH_MESSAGE = 10037
_ENDINGS = (".outcome", ".closed", ".deleted")


@dataclass(frozen=True)
class Batch:
    cases: dict[str, list[Entry]]
    """For each case, all that the log has of it up to `until`."""
    until: int
    stays_from: int
    """Where the first case that stays begins. Before that, all cases go."""
    is_last: bool


async def next_batch(bus: Bus, archive: Archive | None, after: int, due_through: int) -> Batch:
    """No case has an entry in the log up to `after`."""
    log = Log(bus.rpc)
    endings = [subjects.state("id", "outcome"), subjects.case("id", "closed")]
    horizon = min(due_through, await _handled_through(bus, endings))
    swept = await _handled_through(bus, [subjects.state("id", "deleted")])
    closing, until = await _closing(log, after, horizon)

    found: dict[str, list[Entry]] = defaultdict(list)
    begins: dict[str, int] = {}
    staying: set[str] = set()
    ended: set[str] = set()
    size = 0
    async with aclosing(log.read(">", after, until)) as entries:
        async for entry in entries:
            if not (case_id := _case_in(entry)):
                continue
            begins.setdefault(case_id, entry.seq)
            if _holds_back(entry, closes=case_id in closing, swept=swept):
                staying.add(case_id)
            if case_id in staying:
                continue
            found[case_id].append(entry)
            may_end = case_id not in ended and entry.subject.endswith(_ENDINGS)
            if may_end and keys.has_ended(case_id, found[case_id]):
                ended.add(case_id)
                size += sum(len(each.data) for each in found[case_id])
                if size > _MOST_BYTES or len(ended) == _MOST_CASES:
                    until = entry.seq
                    break
    # The rest may be what came after a move, such as an overruling or a late worker's text.
    moved_before = await archive.those_held(found.keys() - ended) if archive else set()
    going = (ended | moved_before) - staying
    return Batch(
        cases={case_id: held for case_id, held in found.items() if case_id in going},
        until=until,
        stays_from=min((seq for id, seq in begins.items() if id not in going), default=until + 1),
        is_last=until == horizon,
    )


async def stored_before(bus: Bus, moment: datetime) -> int:
    """The last sequence from before then, by the server's clock."""
    last, query = await bus.log.last_seq(), to_json({"start_time": moment})
    answer = await bus.rpc.call(f"$JS.API.STREAM.MSG.GET.{streams.CASES}", query)
    if (error := answer.get("error")) and error.get("err_code") != _NO_SUCH_MESSAGE:
        APIError.from_error(error)
    return last if error else int(answer["message"]["seq"]) - 1


async def _handled_through(bus: Bus, kinds: Iterable[str]) -> int:
    """How far the queues that take such subjects have got. A webhook may be days behind."""
    samples = [Entry(0, subject, b"") for subject in kinds]
    floors = [await bus.log.last_seq()]
    for queue in await bus.js.consumers_info(streams.CASES):
        patterns = queue.config.filter_subjects or [queue.config.filter_subject or ">"]
        takes_them = any(keys.matching(pattern, samples) for pattern in patterns)
        if takes_them and queue.ack_floor and (queue.num_pending or queue.num_ack_pending):
            floors.append(queue.ack_floor.stream_seq)
    return min(floors)


async def _closing(log: Log, after: int, horizon: int) -> tuple[set[str], int]:
    """The first cases that closed by then, and how far it has looked."""
    closing = set()
    async with aclosing(log.read(subjects.case("*", "closed"), after, horizon)) as entries:
        async for entry in entries:
            closing.add(subjects.case_id_in(entry.subject))
            if len(closing) == _MOST_CASES:
                return closing, entry.seq
    return closing, horizon


def _case_in(entry: Entry) -> str | None:
    match entry.subject.split(".")[1:]:
        case ["case" | "record", case_id, *_] | ["conversation", _, _, "turn", case_id]:
            return case_id
        case ["pending", case_id, _] if b'"kind":"audit"' not in entry.data:
            return case_id
    return None


def _holds_back(entry: Entry, *, closes: bool, swept: int) -> bool:
    """A case stays while it is open, is still listed as waiting, or is still being erased."""
    if entry.subject.startswith("magi.record."):
        kind = entry.subject.rpartition(".")[2]
        return (kind == "claim" and not closes) or (kind == "deleted" and entry.seq > swept)
    return entry.subject.startswith("magi.pending.")
