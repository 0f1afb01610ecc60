"""Setting a council's policy from a command."""

import asyncio

from magi._cli.session.connect import connect
from magi_shared.contract.request import to_request
from magi_shared.contract.trust import AUDIT_RATE, Fit, PolicyRequest
from magi_shared.settings import Settings


def path_of(council: str) -> str:
    return f"councils/{to_request({'question': '?', 'council': council}).council}/policy"


def set_policy(
    settings: Settings, council: str, fit: Fit | None, audit_rate: float = AUDIT_RATE
) -> None:
    path, wanted = path_of(council), PolicyRequest(fit=fit, audit_rate=audit_rate)

    async def put() -> None:
        # It is the gatekeeper that makes the councils known.
        async with connect(settings, ["gatekeeper"]) as gateway:
            await gateway.api.request("PUT", path, json=wanted.model_dump(mode="json"))

    asyncio.run(put())
