"""The work of `magi precedents`."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple
from urllib.parse import quote

from pydantic import ValidationError

from magi._cli.exits import Exit
from magi._cli.options import CouncilFlags
from magi._cli.session.connect import connect
from magi._cli.session.local_services import council_of, councils_at, is_alone
from magi._cli.session.signals import run_async
from magi._cli.views.terminal import complain, err, one_line, out, print_json, table, tell
from magi._connection import Connection
from magi_shared.batch.questions import Questions
from magi_shared.batch.verdict_words import Answers, BadCell
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, explain
from magi_shared.contract.precedents import (
    MOST_PER_IMPORT,
    MOST_PER_PAGE,
    Imported,
    PastDecision,
    PrecedentPage,
)
from magi_shared.contract.request import to_request
from magi_shared.tables.table import Table

_FAULTS_SHOWN = 20
_MOST_BYTES = 400_000
"""Of one call, and so of one row."""


class Columns(NamedTuple):
    question: str
    context: str | None
    label: str
    reason: str | None
    group: str | None


@asynccontextmanager
async def _opened(flags: CouncilFlags, name: str) -> AsyncIterator[tuple[Connection, Council]]:
    await is_alone(flags.settings, flags.own_files)
    request = to_request({"question": "?", "council": name})
    async with connect(flags.settings, ["gatekeeper", "recorder"]) as gateway:
        yield gateway.api, council_of(request, await councils_at(gateway.api))


def _path(council: Council) -> str:
    return f"councils/{council.name}/precedents"


async def _page(api: Connection, council: Council, **wanted: object) -> PrecedentPage:
    given = {name: value for name, value in wanted.items() if value is not None}
    answer = await api.request("GET", _path(council), params=given)
    return PrecedentPage.model_validate_json(answer.content)


def add(flags: CouncilFlags, name: str, rows: Table, columns: Columns, owner: str | None) -> int:
    faults: dict[int, str] = {}

    async def run() -> None:
        counts = Counter[str]()
        async with _opened(flags, name) as (api, council):
            for some in _in_calls(_decisions(rows, columns, council, faults)):
                body = {"precedents": [each.model_dump() for each in some], "owner": owner}
                answer = await api.request("POST", _path(council), json=body)
                counts.update(Imported.model_validate_json(answer.content).model_dump())
            again = f" {counts['unchanged']:,} were there already." if counts["unchanged"] else ""
            print(f"Added {counts['added']:,} precedents to {council.name}.{again}")
            for number, fault in list(faults.items())[:_FAULTS_SHOWN]:
                complain(f"Row {number}: {fault}")
            if not council.precedents:
                tell("It uses none until its file has `precedents: {show: 5}`, or the like.")
                return
            if not council.precedents.share:
                whose = f"the cases of {owner}" if owner else "your own cases"
                tell(f"They serve only in {whose}, until `precedents` has `share: true`.")
            await _until_embedded(api, council)

    run_async(run())
    if faults:
        complain(f"Rows left out: {len(faults):,}")
    return Exit.BAD_INPUT if faults else 0


def _decisions(
    rows: Table, columns: Columns, council: Council, faults: dict[int, str]
) -> Iterator[PastDecision]:
    questions = Questions(rows, columns.question, columns.context)
    answers, label = Answers(council.option_names), rows.require(columns.label)
    reason = rows.require(columns.reason) if columns.reason else rows.find("reason")
    group = rows.require(columns.group) if columns.group else None
    for note in questions.notes(label, reason, group):
        tell(note)
    for row in rows.rows():
        try:
            fault = row.fault_in(*questions.columns, label, reason, group)
            if fault or "question" not in (asked := questions.asked_in(row)):
                raise BadCell(fault or "It has no question")
            answer = answers.side(row.text(label), "label")
            past = PastDecision(
                **asked, answer=answer, reason=row.text(reason), group=row.text(group) or None
            )
            if _size(past) > _MOST_BYTES:
                raise BadCell("It is over the limit of 400 kB")
            yield past
        except BadCell as bad:
            faults[row.number] = str(bad)
        except ValidationError as error:
            faults[row.number] = explain(error)


def _size(past: PastDecision) -> int:
    return len(past.model_dump_json().encode())


def _in_calls(decisions: Iterable[PastDecision]) -> Iterator[list[PastDecision]]:
    some: list[PastDecision] = []
    size = 0
    for past in decisions:
        if len(some) == MOST_PER_IMPORT or size + _size(past) > _MOST_BYTES:
            yield some
            some, size = [], 0
        some.append(past)
        size += _size(past)
    if some:
        yield some


async def _until_embedded(api: Connection, council: Council) -> None:
    with err.status("Embedding them") as status:
        while (page := await _page(api, council, limit=1)).unindexed:
            if page.fault:
                raise Refusal("unavailable", f"They are kept, and not yet embedded. {page.fault}")
            status.update(f"Embedding them: {page.unindexed:,} to go")
            await asyncio.sleep(0.3)


def show(flags: CouncilFlags, name: str, text: str | None, limit: int, as_json: bool) -> None:
    async def read() -> PrecedentPage:
        async with _opened(flags, name) as (api, council):
            page = await _page(api, council, q=text, limit=min(limit, MOST_PER_PAGE))
            while page.next_before and (left := min(limit - len(page.precedents), MOST_PER_PAGE)):
                more = await _page(api, council, before=page.next_before, limit=left)
                page = more.model_copy(update={"precedents": page.precedents + more.precedents})
            return page

    page = run_async(read())
    if as_json:
        print_json(page.model_dump_json())
        return
    rows = [
        (
            each.id,
            f"{each.similarity:.2f}" if text else f"{each.ts:%Y-%m-%d}",
            one_line(each.text, 120),
            each.answer,
            one_line(each.reason, 80),
        )
        for each in page.precedents
    ]
    if rows:
        shown = table(("Id", "Alike" if text else "Added", "Case", "Answer", "Reason"), rows)
        shown.columns[0].no_wrap = True  # So that it can be copied.
        out.print(shown)
    tell(f"{len(rows):,} of {page.total:,} precedents.", "dim")


def remove(flags: CouncilFlags, name: str, ids: Sequence[str]) -> None:
    async def run() -> None:
        async with _opened(flags, name) as (api, council):
            for id in dict.fromkeys(ids):
                path = f"{_path(council)}/{quote(id, safe='').replace('.', '%2E')}"
                await api.request("DELETE", path, repeatable=False)
                tell(f"Removed {id}.")

    run_async(run())
