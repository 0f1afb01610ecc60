"""A person's answers to approvals, questions and audits."""

from typing import Any

from pydantic_core import to_json

from magi._cli.exits import Exit
from magi._cli.session import prompts
from magi._cli.session.connect import connect
from magi._cli.session.signals import run_async
from magi._cli.views.output import show_unfinished
from magi._cli.views.terminal import complain, print_json, tell
from magi._cli.views.waiting import settlement
from magi._connection import Connection, MagiError
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.pending import Unfinished, pending_id, split_id
from magi_shared.contract.request import is_id
from magi_shared.settings import Settings


def reply(settings: Settings, route: str, id: str, body: dict[str, Any], done: str) -> None:
    if not (parts := split_id(id := id.strip())):
        raise Refusal("invalid_request", f"{quote(id)} is not an id from `magi approvals`")
    run_async(_reply(settings, f"{route}/{id}", parts[0], body, done))


async def _reply(
    settings: Settings, path: str, case_id: str, body: dict[str, Any], done: str
) -> None:
    async with connect(settings) as gateway:
        response = await gateway.api.request("POST", path, json=body)
        if response.status_code == 202:
            show_unfinished(Unfinished.model_validate_json(response.content))
            return
        print(done)
        if gateway.own:
            again = prompts.to_follow(await gateway.client.result(case_id), settings)
            tell(f"No server is running. The case goes on with `magi up`, or with:\n  {again}")


def mark_audits(settings: Settings, ids: list[str], label: dict[str, Any], as_json: bool) -> Exit:
    """One that cannot be marked does not hold up the others."""
    case_ids = list(dict.fromkeys(ids))
    if strange := next((id for id in case_ids if not is_id(id)), None):
        raise Refusal("invalid_request", f"{quote(strange)} is not a case's id")

    async def mark_each() -> dict[str, str | None]:
        async with connect(settings) as gateway:
            return {id: await _mark(gateway.api, id, label) for id in case_ids}

    refused = {id: why for id, why in run_async(mark_each()).items() if why}
    marked = [id for id in case_ids if id not in refused]
    if as_json:
        print_json(to_json({"marked": marked, "refused": refused}).decode())
    else:
        for id, why in refused.items():
            complain(f"{id}: {why}")
        print(f"Marked {len(marked)} of {len(case_ids)} {'right' if label['right'] else 'wrong'}.")
    return Exit.BAD_INPUT if refused else Exit.APPROVED


async def _mark(api: Connection, case_id: str, label: dict[str, Any]) -> str | None:
    """Why it was not marked. A label replaces an earlier one, so the audit must still be open."""
    if settled := (await prompts.standing(api, pending_id(case_id, "audit"))).settled:
        is_repeat = settled.how == ("right" if label["right"] else "wrong")
        return None if is_repeat else settlement(settled)
    try:
        await api.request("POST", f"cases/{case_id}/label", json=label)
    except MagiError as refusal:
        if refusal.code == "unavailable":
            raise
        return str(refusal)
    return None
