"""What waits for a person: showing it, and answering it at a prompt or later."""

import os
import shlex
import sys
from typing import Any
from urllib.parse import urlsplit

from magi._cli.session.connect import Gateway
from magi._cli.views.terminal import err, tell
from magi._cli.views.waiting import card
from magi._connection import Connection
from magi_shared.contract.ballots import find_name
from magi_shared.contract.pending import Pending
from magi_shared.contract.result import Result
from magi_shared.contract.waiting import Standing, Standings
from magi_shared.settings import Settings

_RULED = ("split", "calibration")
AT_THE_PROMPT = ("approval", "question", *_RULED)


async def waiting(api: Connection, **filters: Any) -> list[Pending]:
    """Oldest first."""
    found: list[Pending] = []
    params = {name: value for name, value in filters.items() if value}
    while True:
        listed = (await api.request("GET", "approvals", params=params)).json()
        found += map(Pending.model_validate, listed["approvals"])
        if not listed["next_cursor"]:
            return found
        params["cursor"] = listed["next_cursor"]


async def standing(api: Connection, id: str) -> Standing:
    answer = await api.request("GET", "waiting/standings", params={"id": id})
    return Standings.model_validate_json(answer.content).standings[0]


def commands_for(pending: Pending, settings: Settings) -> list[str]:
    match pending.kind:
        case "approval":
            words = [["approvals", verb, pending.id] for verb in ("approve", "deny")]
        case "question":
            words = [["approvals", "answer", pending.id, "TEXT"]]
        case "route":
            words = [["inbox", "confirm", pending.case_id]]
        case "audit" if not pending.options:
            words = [["inbox", "audit", mark, pending.case_id] for mark in ("right", "wrong")]
        case "audit":
            words = [["label", pending.case_id, "--choice", "OPTION"]]
        case kind if kind in _RULED:
            verdicts = ["OPTION"] if pending.options else ["approve", "reject"]
            words = [["rule", pending.case_id, v, "--reason", "WHY"] for v in verdicts]
        case _:
            words = []
    return [command(settings, *each) for each in words]


def page(url: str, settings: Settings) -> str:
    """A server with no MAGI_PUBLIC_URL gives only the path."""
    if not (url.startswith("/") and settings.url):
        return url
    parts = urlsplit(settings.url.strip())
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}{url}"


def to_follow(case: Result, settings: Settings) -> str:
    words = ("task", "follow") if case.mode == "task" else ("cases", "wait")
    chooses = ["--choice"] if case.proposed and case.proposed.options else []
    return command(settings, *words, case.case_id, *chooses, runs_agents=True)


def command(settings: Settings, *words: str, runs_agents: bool = False) -> str:
    """With the flags that it takes to find the same case again."""
    names = ["url"] if settings.url else ["data_dir"]
    if runs_agents and not settings.url:
        names += ["agents", "councils", "model"]
    line = ["magi", *words]
    for name in sorted(settings.model_fields_set.intersection(names)):
        value = str(getattr(settings, name))
        # A URL may hold a password, and this line may end up in a public log.
        if value != os.environ.get(f"MAGI_{name.upper()}") and not (name == "url" and "@" in value):
            line += [f"--{name.replace('_', '-')}", value]
    return shlex.join(line)


async def ask_person(gateway: Gateway, pending: Pending) -> bool:
    """False if they leave it for later, or if it is still for others to decide."""
    _forget_typing()
    err.print(card(pending))
    if await _is_left_to_others(gateway.api, pending):
        return False
    try:
        if pending.kind == "question":
            if answer := await _read("Your answer (or Enter for later): "):
                await gateway.api.request("POST", f"inputs/{pending.id}", json={"output": answer})
            return bool(answer)
        if not (answer := await (_pick(pending.options) if pending.options else _yes_or_no())):
            return False
        if pending.kind == "approval":
            approves = answer == "approve"
            reason = None if approves else await _read("Why not? The agent is told (optional): ")
            await gateway.client.approve(pending.id, approves, reason or None)
        else:
            while not (reason := await _read("Why? It goes on the record: ")):
                pass
            await gateway.client.rule(pending.case_id, answer, reason)
    except EOFError:
        return False
    return not await _is_left_to_others(gateway.api, pending)


async def _is_left_to_others(api: Connection, pending: Pending) -> bool:
    """It says why, if so."""
    if not pending.approvers or (now := await standing(api, pending.id)).settled:
        return False
    if any(signature.yours for signature in now.signatures):
        tell(f"Your approval is counted. It takes {now.needed} people.")
        return True
    if now.why_not:
        tell(now.why_not)
    return not now.may_decide


def _forget_typing() -> None:
    """What was typed before a question was shown is no answer to it."""
    from prompt_toolkit.application import get_app_session
    from prompt_toolkit.input.typeahead import clear_typeahead

    keyboard = get_app_session().input
    with keyboard.raw_mode():
        while keyboard.read_keys():
            pass
    clear_typeahead(keyboard)


async def _pick(options: list[str]) -> str:
    """Empty for later, as `_yes_or_no` is."""
    while (typed := await _read("Which option (or Enter for later)? ")) and not find_name(
        options, typed
    ):
        pass
    return typed


async def _yes_or_no() -> str:
    answers = {
        "y": "approve",
        "yes": "approve",
        "n": "reject",
        "no": "reject",
        "l": "",
        "later": "",
    }
    while (typed := (await _read("Approve? [y]es, [n]o or [l]ater: ")).lower()) not in answers:
        pass
    return answers[typed]


class Interrupted(Exception):
    """Ctrl-C at a prompt, where it is a key and not a signal."""


async def _read(label: str) -> str:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    session: PromptSession[str] = PromptSession(
        output=create_output(sys.stderr), interrupt_exception=Interrupted
    )
    return (await session.prompt_async(label, handle_sigint=False)).strip()
