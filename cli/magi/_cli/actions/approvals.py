"""What `magi approvals` asks of a gateway."""

import asyncio
from typing import Any

from magi._cli.session import prompts
from magi._cli.session.connect import connect
from magi._cli.views.output import show_unfinished
from magi._cli.views.terminal import tell
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.pending import Pending, Unfinished, split_id
from magi_shared.settings import Settings


async def listed(settings: Settings, case_id: str | None, kinds: list[str]) -> list[Pending]:
    async with connect(settings) as gateway:
        return await prompts.waiting(gateway.api, case_id=case_id, kind=kinds)


def reply(settings: Settings, route: str, id: str, body: dict[str, Any], done: str) -> None:
    if not (parts := split_id(id := id.strip())):
        raise Refusal("invalid_request", f"{quote(id)} is not an id from `magi approvals`")
    asyncio.run(_reply(settings, f"{route}/{id}", parts[0], body, done))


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
