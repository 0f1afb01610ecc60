"""`magi ask`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from magi._cli.exits import Exit, for_result
from magi._cli.options import Agents, AsJson, DataDir, EnvFile, Model, Url, settings_from

if TYPE_CHECKING:
    from magi_shared.contract.request import Request
    from magi_shared.contract.result import Result
    from magi_shared.settings import Settings


def ask(
    question: Annotated[str | None, Argument(help="The question, or - to read it.")] = None,
    context: Annotated[
        str | None, Option(metavar="FILE", help="Material to judge, or - to read it.")
    ] = None,
    mode: Annotated[str | None, Option(help="judge (the default), chat or followup.")] = None,
    rule: Annotated[str | None, Option(help="majority (the default) or unanimous.")] = None,
    deadline: Annotated[float | None, Option(help="In seconds. 180 by default.")] = None,
    conversation: Annotated[str | None, Option(help="The conversation to continue.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> Exit:
    """Put a question to the council.

    Exits with 0 if approved, 1 if rejected, 2 for bad input, 3 if held, and 4 with no decision.
    """
    import asyncio

    from magi._cli.terminal import print_json
    from magi_shared.contract.request import to_request

    settings = settings_from(env_file, url=url, model=model, agents=agents, data_dir=data_dir)
    if question is None and (context == "-" or sys.stdin.isatty()):
        raise BadParameter("give a question.")
    if question == context == "-":
        raise BadParameter("only one of the question and --context can be -.")
    fields = {
        "question": _read("-").strip() if question in (None, "-") else question,
        "context": None if context is None else _read(context),
        "mode": mode,
        "rule": rule,
        "deadline_s": deadline,
        "conversation_id": conversation,
    }
    request = to_request({name: value for name, value in fields.items() if value is not None})
    result = asyncio.run(_ask(settings, request, quiet=as_json, own_agents=agents is not None))
    if as_json:
        print_json(result.model_dump_json())
    return for_result(request.mode, result.status, result.final.verdict if result.final else None)


async def _ask(
    settings: "Settings", request: "Request", *, quiet: bool, own_agents: bool
) -> "Result":
    from magi._cli.hearing import hear
    from magi._cli.reach import COUNCIL, find_running, reach
    from magi_shared.contract.errors import Refusal

    if await find_running(settings, lasting=True):
        if own_agents:
            raise Refusal("invalid_request", "A server is running, and --agents cannot change it")
    elif request.context:
        from magi._runtime.services import require_model
        from magi_shared.contract.seats import COUNCIL as SEATS

        agents = ["clerk"] if request.mode == "followup" else [seat.agent for seat in SEATS]
        require_model(settings, "with --context", agents)
    async with reach(settings, COUNCIL, needs_history=bool(request.conversation_id)) as gateway:
        return await hear(gateway, request, settings.model, quiet=quiet)


def _read(name: str) -> str:
    from magi_shared.contract.errors import Refusal
    from magi_shared.contract.request import MAX_REQUEST_BYTES, TOO_LARGE

    shown = "Standard input" if name == "-" else name
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            data = file.read(MAX_REQUEST_BYTES + 1)
        if len(data) > MAX_REQUEST_BYTES:
            raise Refusal("too_large", TOO_LARGE)
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise Refusal("invalid_request", f"Cannot read {name!r}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Refusal("invalid_request", f"{shown} is not UTF-8 text") from None
    if not text.strip():
        raise Refusal("invalid_request", f"{shown} is empty")
    return text
