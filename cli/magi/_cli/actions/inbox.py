"""What `magi inbox` asks of a gateway, and shows."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from magi._cli.actions import waiting
from magi._cli.exits import Exit
from magi._cli.session import prompts
from magi._cli.session.connect import COUNCIL, Gateway, connect
from magi._cli.session.local_services import with_lasting_url
from magi._cli.session.signals import run_async
from magi._cli.views.loading import show_loading
from magi._cli.views.terminal import one_line, out, plain, print_json, table, tell
from magi._connection import Connection, MagiError
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.items import KINDS, Input, Todo, kind_of
from magi_shared.contract.pending import Pending
from magi_shared.contract.request import is_id
from magi_shared.settings import Settings

Json = dict[str, Any]

_POLL_S = 0.2
_BOOKKEEPING = {"format", "kind", "id", "title", "made", "key_id", "options", "spent"}


def checked(id: str) -> str:
    if not is_id(id.strip()):
        raise Refusal("invalid_request", f"{quote(id)} is not an id from `magi inbox`")
    return id.strip()


def show_records(settings: Settings, kinds: str, filters: Json, as_json: bool) -> None:
    wanted = {name: value for name, value in filters.items() if value}
    page, projects = run_async(_listed(settings, kinds, wanted))
    if as_json:
        return print_json(to_json(page).decode())
    if not page["records"]:
        return tell(f"There are no such {kinds}.")
    headings = ("Id", "Status", "Updated", "Title", *(["Project"] if projects else []))
    rows = [
        (r["id"], r["status"], r["updated"][:10], r["title"], projects.get(r.get("about"), ""))
        for r in page["records"]
    ]
    out.print(table(headings, [tuple(map(one_line, row[: len(headings)])) for row in rows]))
    return tell("There are more: raise --limit, or search.") if page["next_cursor"] else None


async def _listed(settings: Settings, kinds: str, wanted: Json) -> tuple[Json, dict[str, str]]:
    """A page of records and, if they are tasks, the titles of their projects."""
    async with connect(settings, ["recorder"]) as gateway:
        page = await _get(gateway.api, f"records/{kinds}", **wanted)
        ids = {task["about"] for task in page["records"] if kinds == "tasks" and task["about"]}
        return page, {id: await _title(gateway.api, id) for id in ids}


async def _title(api: Connection, id: str) -> str:
    try:
        return str((await _get(api, _path(id)))["title"])
    except MagiError as error:
        if error.code != "not_found":
            raise
        return f"{id} (deleted)"


def show_record(settings: Settings, id: str, as_json: bool) -> None:
    record = _fetch(settings, _path(checked(id)))
    if as_json:
        return print_json(to_json(record).decode())
    out.print(plain(one_line(f"{record['id']}  {record['title']}"), "bold"))
    written = KINDS[record["kind"]].draft.model_fields
    names = [name for name in dict.fromkeys([*written, *record]) if name not in _BOOKKEEPING]
    rows = [(name.replace("_", " "), text) for name in names if (text := _as_text(record[name]))]
    shown = table(("", ""), rows)
    shown.show_header = False
    return out.print(shown)


def act(settings: Settings, path: str, word: Json, as_json: bool, own: bool = False) -> Exit:
    """Say something about an input or a todo, and stay until its work has ended or waits.

    `own` says that --model or --agents was given.
    """
    item, waits = run_async(_act(settings, path, word, own))
    asks = item["status"] in ("awaiting_confirmation", "open")
    stopped = item["outcome"] == "cancelled" and item["status"] != "discarded"
    if as_json:
        print_json(to_json(item).decode())
    elif asks:
        waiting.show_record(settings, (Input if item["kind"] == "input" else Todo)(**item))
    elif waits:
        for pending in waits:
            waiting.show_pending(settings, pending)
    else:
        to = f"{item['route_to']}: " if item.get("route_to") and item["response"] else ""
        ending = "cancelled" if stopped else item["status"]
        said = item["response"] or f"{ending.replace('_', ' ').capitalize()}."
        out.print(plain(to + said), soft_wrap=True)
    if stopped or (asks and not item["handed_as"]):
        return Exit.NO_DECISION
    return Exit.HELD if asks or waits else Exit.APPROVED


async def _act(settings: Settings, path: str, word: Json, own: bool) -> tuple[Json, list[Pending]]:
    idle = word.get("action") in ("discard", "reject", "done")
    services = ["gatekeeper", "judge"] if idle else [*COUNCIL, "recorder"]
    async with connect(with_lasting_url(settings), services) as gateway:
        if own and not gateway.own:
            message = "A server is running, and --model and --agents cannot change it"
            raise Refusal("invalid_request", message)
        await show_loading(gateway.api)
        item = (await gateway.api.request("POST", path, json=word)).json()
        if item["status"] == "rejected":
            await _until_marked(gateway.api, item)
        while item["handed_as"] and not item["outcome"]:
            if item["status"] == "awaiting_confirmation":
                break
            if waits := await _waits_of(gateway, item["handed_as"]):
                return item, waits
            await asyncio.sleep(_POLL_S)
            # Until the gatekeeper has seen an input, only putting it in again finds it.
            if item["status"] == "classifying":
                item = (await gateway.api.request("POST", path, json=word)).json()
            else:
                item = await _get(gateway.api, f"records/{item['kind']}s/{item['id']}")
        return item, []


async def _waits_of(gateway: Gateway, case_id: str) -> list[Pending]:
    """For a person, in this case or in one that it waits for."""
    kinds = ["approval", "question", "split", "calibration", "case"]
    found = []
    for pending in await prompts.waiting(gateway.api, case_id=case_id, kind=kinds):
        linked = pending.linked_case_id if pending.kind == "case" else None
        found += await _waits_of(gateway, linked) if linked else [pending]
    return found


async def _until_marked(api: Connection, todo: Json) -> None:
    """The gatekeeper does it a moment later, and may be one that stops with this command."""
    with suppress(MagiError, TimeoutError):
        async with asyncio.timeout(5):
            while True:
                if (await _get(api, _path(todo["about"])))["status"] == todo["status"]:
                    return
                await asyncio.sleep(_POLL_S)


def _as_text(value: object) -> str:
    match value:
        case list():
            return "\n".join(f"- {line}" for line in value)
        case dict():
            return "\n".join(f"{name}: {part}" for name, part in value.items() if part)
    return "" if value is None else str(value)


def _path(id: str) -> str:
    return f"records/{kind_of(id) or 'input'}s/{id}"


def _fetch(settings: Settings, path: str) -> Json:
    async def once() -> Json:
        async with connect(settings, ["recorder"]) as gateway:
            return await _get(gateway.api, path)

    return run_async(once())


async def _get(api: Connection, path: str, **params: object) -> Json:
    found: Json = (await api.request("GET", path, params=params)).json()
    return found
