"""The waiting list, as `magi inbox` and `magi approvals` show it."""

import sys
from typing import Any

from pydantic_core import to_json

from magi._cli.session import prompts
from magi._cli.session.connect import connect
from magi._cli.session.signals import run_async
from magi._cli.views import waiting as view
from magi._cli.views.terminal import out, plain, print_json, tell
from magi._cli.waiting_flags import WaitingFlags
from magi_shared.contract.history import MOST_PER_PAGE
from magi_shared.contract.items import Input, Todo
from magi_shared.contract.pending import FOR_PEOPLE, Pending
from magi_shared.contract.waiting import WaitingItem, WaitingPage
from magi_shared.settings import Settings

_CARDS = 10


def show_inbox(settings: Settings, wanted: WaitingFlags, as_json: bool) -> None:
    page = run_async(_fetch(settings, ["recorder"], wanted.filters(), as_json))
    if not as_json:
        _show(settings, page, wanted, "inbox", "Nothing waits for you.")
        return tell(page.notice) if page.notice else None
    newest_first = _oldest_first(page)[::-1]
    lists = {
        "inputs": [item.record for item in newest_first if item.kind == "route"],
        "todos": [item.record for item in newest_first if item.kind == "todo"],
        "pending": [item for item in _oldest_first(page) if not item.record],
    }
    return _print(page, **lists, more=bool(page.next_cursor), notice=page.notice)


def show_approvals(settings: Settings, wanted: WaitingFlags, as_json: bool) -> None:
    """It leaves out todos unless they are asked for, and so needs no recorder."""
    filters = {"kind": list(FOR_PEOPLE)} | wanted.filters()
    services = ["recorder"] if "todo" in filters["kind"] else []
    page = run_async(_fetch(settings, services, filters, as_json))
    if as_json:
        _print(page, approvals=_oldest_first(page))
    else:
        _show(settings, page, wanted, "approvals", "Nothing waits for a person.")
    return tell(page.notice) if page.notice and services else None


def show_pending(settings: Settings, pending: Pending) -> None:
    out.print(view.card(pending))
    lines = []
    if isinstance(pending, WaitingItem) and view.is_cut(pending):
        whole = prompts.command(settings, "cases", "export", pending.case_id, "--context")
        lines.append(f"{whole}  # The rest of what ends in …")
    if not isinstance(pending, WaitingItem) or pending.may_decide:
        lines += prompts.commands_for(pending, settings)
    _offer(lines or [prompts.page(pending.url, settings)])


def show_record(settings: Settings, record: Input | Todo, why_not: str | None = None) -> None:
    out.print(view.record_card(record, why_not))
    for words in () if why_not else _answers_to(record):
        works = words[0] == "confirm" or words[2:3] in (["approve"], ["send-back"])
        _offer([prompts.command(settings, "inbox", *words, runs_agents=works)])


async def _fetch(
    settings: Settings, services: list[str], filters: dict[str, Any], as_json: bool
) -> WaitingPage:
    """As one page, however many the gateway needs for it."""
    limit = filters.get("limit", sys.maxsize if as_json else _CARDS)
    async with connect(settings, services) as gateway:

        async def read(left: int, **cursor: str) -> WaitingPage:
            params = filters | cursor | {"limit": min(left, MOST_PER_PAGE)}
            answer = await gateway.api.request("GET", "waiting", params=params)
            return WaitingPage.model_validate_json(answer.content)

        page = await read(limit)
        while page.next_cursor and (left := limit - len(page.items)):
            more = await read(left, cursor=page.next_cursor)
            joined = {"items": page.items + more.items, "next_cursor": more.next_cursor}
            page = page.model_copy(update=joined)
        return page


def _show(
    settings: Settings, page: WaitingPage, wanted: WaitingFlags, command: str, empty: str
) -> None:
    for item in page.items:
        if item.record:
            show_record(settings, item.record, item.why_not)
        else:
            show_pending(settings, item)
    if not page.total:
        narrowed = wanted.filters().keys() - {"limit"} and page.unfiltered
        return tell("Nothing waits that passes those filters." if narrowed else empty)
    kinds = wanted.filters().get("kind", list(FOR_PEOPLE) if command == "approvals" else [])
    tell(view.extent(page, kinds))
    if page.next_cursor:
        words = command, *wanted.words(), f"--cursor={page.next_cursor}"
        tell(f"The next page: {prompts.command(settings, *words)}")
    return None


def _oldest_first(page: WaitingPage) -> list[WaitingItem]:
    return sorted(page.items, key=lambda item: item.ts)


def _print(page: WaitingPage, **lists: object) -> None:
    extent = page.model_dump(include={"total", "counts", "next_cursor"})
    print_json(to_json(lists | extent).decode())


def _answers_to(record: Input | Todo) -> list[list[str]]:
    id = record.id
    if isinstance(record, Input):
        guessed = [["confirm", id]] if record.intent else []
        return [*guessed, ["confirm", id, "--as", "INTENT"], ["discard", id]]
    if not (record.review and record.about):
        return [["todo", id, "done"]]
    verdicts = [["todo", id, "approve"], ["todo", id, "reject"]]
    return [["show", record.about], *verdicts, ["todo", id, "send-back", "-m", "WHY"]]


def _offer(lines: list[str]) -> None:
    for line in lines:
        out.print(plain(f"  {line}"), soft_wrap=True)
