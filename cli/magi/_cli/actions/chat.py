"""The loop of `magi chat`."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from typing import Any

from prompt_toolkit import PromptSession
from rich.text import Text

from magi._cli.actions.catalogue import served_by, table_of
from magi._cli.inputs import piped_lines
from magi._cli.session.connect import Gateway
from magi._cli.session.follow import WaitPolicy
from magi._cli.session.local_services import connect_for
from magi._cli.session.submit import submit_and_follow
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import complain, out, plain
from magi._cli.views.vote_view import ending
from magi._connection import MagiError
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import new_id, to_request
from magi_shared.contract.result import Result
from magi_shared.settings import Settings

_Source = PromptSession[str] | Iterator[str]

_HELP = """\
/chat, /judge, /followup [TEXT]   Send TEXT in that mode or, alone, switch to it
/set PERSONA SETTING VALUE        role, role_description, model_id, thinking_budget_tokens
                                  or interleaved_thinking; /reset undoes them all
/models  /history  /clear  /help  /quit
Ctrl-C stops a turn."""


async def converse(
    settings: Settings, conversation_id: str | None, encoding: str, own_files: bool
) -> None:
    checked = to_request({"question": "?", "conversation_id": conversation_id or new_id()})
    assert checked.conversation_id
    async with connect_for(settings, checked, own_files=own_files) as gateway:
        talk = _Conversation(gateway, checked.conversation_id, settings)
        out.print(plain(f"Conversation {checked.conversation_id}\n{_HELP}", "dim"))
        prompt: _Source = PromptSession() if sys.stdin.isatty() else piped_lines(encoding)
        while (line := await _read(prompt, talk.mode)) not in (None, "/quit", "/exit"):
            try:
                if line:
                    await talk.obey(line)
            except (Refusal, MagiError) as error:
                complain(str(error))


async def _read(prompt: _Source, mode: str) -> str | None:
    if isinstance(prompt, Iterator):
        line = await asyncio.to_thread(next, prompt, "")
        return line.strip() if line else None
    try:
        return (await prompt.prompt_async(f"{mode}> ")).strip()
    except (EOFError, KeyboardInterrupt):
        return None


class _Conversation:
    def __init__(self, gateway: Gateway, conversation_id: str, settings: Settings) -> None:
        self.mode = "chat"
        self._gateway, self._id, self._settings = gateway, conversation_id, settings
        self._configs: dict[str, dict[str, Any]] = {}

    async def obey(self, line: str) -> None:
        api, path = self._gateway.api, f"conversations/{self._id}"
        word, _, rest = line.partition(" ")
        match word.lower():
            case "/chat" | "/judge" | "/followup" as mode if rest:
                await self._say(rest, mode[1:])
            case "/chat" | "/judge" | "/followup" as mode:
                self.mode = mode[1:]
            case "/set":
                self._set(rest)
            case "/reset":
                self._configs = {}
            case "/models":
                out.print(table_of(await served_by(api)))
            case "/history":
                for turn in (await api.request("GET", path)).json()["turns"]:
                    _recount(Result.model_validate(turn))
            case "/clear":
                await api.request("DELETE", path)
                out.print("Cleared. Its rulings stay in the record.")
            case "/help":
                out.print(plain(_HELP))
            case _ if word.startswith("/") and word[1:].isalpha():
                raise Refusal("invalid_request", f"Unknown command {quote(word)}. See /help")
            case _:
                await self._say(line, self.mode)

    def _set(self, words: str) -> None:
        match words.split(maxsplit=2):
            case [persona, setting, value]:
                name = persona.lower()
                changed = self._configs | {name: self._configs.get(name, {}) | {setting: value}}
                to_request({"question": "?", "agent_configs": changed})
                self._configs = changed
            case _:
                raise Refusal("invalid_request", "Write /set PERSONA SETTING VALUE")

    async def _say(self, text: str, mode: str) -> None:
        fields = {"question": text, "mode": mode, "conversation_id": self._id}
        request = to_request(fields | {"agent_configs": self._configs})
        # The next turn could not start before this one had closed, so none is left waiting.
        wait_policy = WaitPolicy(stays=True, prompts=sys.stdin.isatty(), keeps_waiting=False)
        turn = asyncio.create_task(
            submit_and_follow(self._gateway, self._settings, request, Screen(out), wait_policy)
        )
        loop = asyncio.get_running_loop()
        before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(turn.cancel))
        try:
            out.print(ending(await turn))
        except asyncio.CancelledError:
            out.print("Stopped.")
        finally:
            signal.signal(signal.SIGINT, before)


def _recount(turn: Result) -> None:
    out.print(Text(f"{turn.mode}> ", "bold") + plain(turn.question))
    for name, text in (turn.responses or {"clerk": turn.response or ""}).items():
        if text:
            out.print(Text.assemble(plain(f"{name.upper()}: ", "bold"), plain(text)))
    out.print(ending(turn))
