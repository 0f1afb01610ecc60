"""What `magi ask`, `magi choose` and `magi cases` do with one case."""

from magi._cli.ask_options import CaseFlags
from magi._cli.inputs import read_attachment
from magi._cli.options import CouncilFlags
from magi._cli.session.connect import connect
from magi._cli.session.follow import WaitPolicy, follow
from magi._cli.session.local_services import connect_for, connect_for_case, council_of, councils_at
from magi._cli.session.submit import submit_and_follow
from magi._cli.views.screen import Screen
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result
from magi_shared.settings import Settings


async def ask_council(
    flags: CouncilFlags,
    request: Request,
    case: CaseFlags,
    screen: Screen,
    *,
    choosing: bool = False,
) -> Result:
    settings = flags.settings
    files = [(path.name, read_attachment(path, case.encoding)) for path in case.attach or ()]
    # Their names stand in for their ids until there is a gateway to give them to.
    request = request.model_copy(update={"attachments": [name for name, _ in files]})
    async with connect_for(settings, request, own_files=flags.own_files) as gateway:
        if request.mode in ("judge", "auto") and not request.options:
            _check_kind(council_of(request, await councils_at(gateway.api)), choosing)
        ids = [await gateway.client.attach(name, data) for name, data in files]
        request = request.model_copy(update={"attachments": ids})
        wait_policy = WaitPolicy(stays=case.wait)
        return await submit_and_follow(gateway, settings, request, screen, wait_policy)


def _check_kind(council: Council, choosing: bool) -> None:
    if council.options and not choosing:
        message = f"The council {council.name} chooses, and approves nothing. Use `magi choose`"
        raise Refusal("invalid_request", message)
    if choosing and not council.options:
        message = "Give two or more options with -o, or name a --council that has its own"
        raise Refusal("invalid_request", message)


async def await_case(settings: Settings, case_id: str, screen: Screen) -> Result:
    async with connect_for_case(settings, case_id) as gateway:
        return await follow(gateway, settings, case_id, screen, WaitPolicy(stays=True))


async def cancel_case(settings: Settings, case_id: str) -> None:
    """It takes a judge to close what has been cancelled."""
    async with connect(settings, ["judge"]) as gateway:
        await gateway.client.cancel(case_id)
        if gateway.own:
            await gateway.client.wait(case_id)
