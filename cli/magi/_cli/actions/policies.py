"""Setting a council's policy from a command."""

from magi._cli.session.connect import connect
from magi._cli.session.signals import run_async
from magi_shared.contract.request import to_request
from magi_shared.contract.trust import PolicyRequest
from magi_shared.settings import Settings


def council_path(council: str) -> str:
    return f"councils/{to_request({'question': '?', 'council': council}).council}"


def path_of(council: str) -> str:
    return f"{council_path(council)}/policy"


def withhold_all(settings: Settings, council: str) -> None:
    path, wanted = path_of(council), PolicyRequest(fit=None)

    async def put() -> None:
        # It is the gatekeeper that makes the councils known.
        async with connect(settings, ["gatekeeper"]) as gateway:
            await gateway.api.request("PUT", path, json=wanted.model_dump(mode="json"))

    run_async(put())
