"""What `magi ask`, `magi rule` and `magi cases` do with one case."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from magi._cli.inputs import read_bytes
from magi._cli.options import CouncilFlags, FormatName
from magi._cli.session.connect import connect
from magi._cli.session.follow import WaitPolicy, follow
from magi._cli.session.local_services import connect_for, connect_for_case
from magi._cli.session.submit import submit_and_follow
from magi._cli.views.output import screen_for
from magi._client import Client
from magi_shared.contract.attachments import MAX_ATTACHMENT_BYTES
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result
from magi_shared.settings import Settings


async def ask_council(
    flags: CouncilFlags,
    request: Request,
    attach: Sequence[Path],
    format: FormatName,
    *,
    stays: bool,
) -> Result:
    settings = flags.settings
    files = [(path.name, read_bytes(path, MAX_ATTACHMENT_BYTES)) for path in attach]
    # Their names stand in for their ids until there is a gateway to give them to.
    request = request.model_copy(update={"attachments": [name for name, _ in files]})
    async with connect_for(settings, request, own_files=flags.own_files) as gateway:
        ids = [await gateway.client.attach(name, data) for name, data in files]
        request = request.model_copy(update={"attachments": ids})
        wait_policy = WaitPolicy(stays=stays)
        return await submit_and_follow(gateway, settings, request, screen_for(format), wait_policy)


async def await_case(settings: Settings, case_id: str, format: FormatName) -> Result:
    async with connect_for_case(settings, case_id) as gateway:
        return await follow(gateway, settings, case_id, screen_for(format), WaitPolicy(stays=True))


async def close_case(settings: Settings, decide: Callable[[Client], Awaitable[Result]]) -> Result:
    """It takes a judge to close what has been decided."""
    async with connect(settings, ["judge"]) as gateway:
        result = await decide(gateway.client)
        return await gateway.client.wait(result.case_id) if gateway.own else result
