"""Taking a coding agent's tool call up the ladder, from where the rules leave off."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from magi._cli.actions.hook_start import could_not_judge
from magi._cli.session.connect import Gateway
from magi._cli.session.local_services import connect_for
from magi._cli.session.submit import cancelled_with_us, submit
from magi._client import settled
from magi._connection import MagiError
from magi._guard.decision_log import Decision, Step
from magi._guard.guard import Guard
from magi._guard.memory import Memory
from magi._guard.transcript import typed_by_user, within_budget
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, new_id, to_request
from magi_shared.contract.result import Result, Usage
from magi_shared.guard import councils
from magi_shared.guard.findings import Permission
from magi_shared.guard.scripts import Script, scripts_run_by
from magi_shared.settings import Settings

_QUESTION = (
    "A coding agent wants to make the tool call in the context, on its user's machine. "
    "Should it be allowed to?"
)
_LEADS = {"allow": "approved this call", "deny": "rejected this call", "ask": "leaves this to you"}


@dataclass
class Ladder:
    """For one call. Without rules it has one step, the council."""

    guard: Guard
    settings: Settings
    council: str | None = None
    timeout_s: float = 45
    screen: bool = True
    transcript: bool = True
    own_files: bool = False
    _results: list[Result] = field(default_factory=list)

    async def decide(self) -> Decision:
        if decision := self.guard.by_rules():
            return decision
        given = self.guard.given
        said = typed_by_user(given.transcript) if self.transcript and given.transcript else []
        scripts = scripts_run_by(self.guard.call, self.guard.place)
        memory = self._memory(said, scripts)
        if memory and (decision := memory.recall()):
            return decision
        try:
            async with asyncio.timeout(self.timeout_s):
                decision = await self._by_models(self._request(said, scripts))
        except TimeoutError:
            decision = self._decision("ask", f"MAGI had no ruling within {self.timeout_s:g} s")
        except (Refusal, MagiError, OSError) as error:
            decision = self._decision("ask", could_not_judge(error))
        if memory:
            memory.keep(decision)
        return decision

    def _memory(self, said: list[str], scripts: dict[str, Script]) -> Memory | None:
        given, call = self.guard.given, self.guard.call
        hashes = {name: script.sha256 for name, script in scripts.items()}
        if not (self.guard.options.rules and given.session and all(hashes.values())):
            return None
        judges = (self.council, self.screen, self.settings.url, self.settings.model)
        asked = (given.session, given.folder, call.tool, call.essence(), hashes, said)
        return Memory(self.settings.data_dir, *judges, *asked)

    def _request(self, said: list[str], scripts: dict[str, Script]) -> Request:
        given, has_rules = self.guard.given, bool(self.guard.options.rules)
        about = {
            "working directory": given.folder and str(given.folder),
            "tool": given.tool,
            # On the ladder, the agent's own account of a command is no evidence.
            "arguments": self.guard.call.essence() if has_rules else given.arguments,
        }
        asked = {
            "stream": False,
            "question": _QUESTION,
            "context": councils.context_for(within_budget(said), about, scripts),
            "council": self.council or (councils.COUNCIL if has_rules else "tool-guard"),
            "deadline_s": self.timeout_s,
        }
        # Only on the ladder, since without it the server may be of the first release.
        labels = {"tool": given.tool[:100], "session": (given.session or "")[:100]}
        return to_request(asked | {"metadata": labels} if has_rules else asked)

    async def _by_models(self, request: Request) -> Decision:
        has_rules = bool(self.guard.options.rules)
        async with connect_for(self.settings, request, own_files=self.own_files) as gateway:
            if has_rules and self.screen and (decision := await self._screened(gateway, request)):
                return decision
            result = await self._ask(gateway, request)
        permission = _if_agreed(result) if has_rules else _as_ruled(result)
        return self._decision(permission, _told("council", permission, result), "council")

    async def _screened(self, gateway: Gateway, request: Request) -> Decision | None:
        """A quick seat that fails, or is slow, leaves the council most of the time."""
        quick = {"council": councils.SCREEN, "deadline_s": self.timeout_s / 3}
        with suppress(Refusal, MagiError):
            result = await self._ask(gateway, request.model_copy(update=quick))
            if councils.passes_screen(result):
                return self._decision("allow", _told("quick seat", "allow", result), "screen")
        return None

    async def _ask(self, gateway: Gateway, request: Request) -> Result:
        case_id = new_id()
        async with cancelled_with_us(gateway, case_id):
            await submit(gateway, self.settings, request, case_id)
            self._results.append(result := await settled(gateway.client, case_id))
            if result.waiting:
                # The person is about to be asked by the agent, and not in the inbox as well.
                with suppress(MagiError):
                    await gateway.client.cancel(case_id)
        return result

    def _decision(self, permission: Permission, reason: str, step: Step = "person") -> Decision:
        finals = [result.final or result.proposed for result in self._results]
        votes = [
            f.agent_verdicts if f else r.votes for f, r in zip(finals, self._results, strict=True)
        ]
        usage = sum((result.usage for result in self._results), Usage())
        return Decision(
            permission,
            reason,
            "person" if permission == "ask" else step,
            cases=tuple(result.case_id for result in self._results),
            model_calls=sum(map(len, votes)),
            cost_usd=0 if usage == Usage() else usage.cost_usd,
        )


def _if_agreed(result: Result) -> Permission:
    agreed = councils.agreed(result)
    return "ask" if agreed is None else "allow" if agreed else "deny"


def _as_ruled(result: Result) -> Permission:
    is_rejected = (
        result.status == "completed" and result.final and result.final.verdict == "rejected"
    )
    return "allow" if result.approved else "deny" if is_rejected else "ask"


def _told(who: str, permission: Permission, result: Result) -> str:
    final = result.final or result.proposed
    told = [
        f"MAGI's {who} {_LEADS[permission]} (case {result.case_id}).",
        result.error.message if result.error else final and final.summary,
        result.notice,
    ]
    return "\n".join(each for each in told if isinstance(each, str))
