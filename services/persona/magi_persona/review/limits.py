"""What keeps one seat's round of a review within its money and its look-ups."""

from dataclasses import replace

from pydantic_core import to_json

from magi_persona.middleware.budget import Budget
from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.contract.result import Usage
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.prices import Tokens, priced
from magi_shared.models.vocabulary import Call, ToolCall, ToolResult

_UNKNOWN_PRICE = 1 / Budget().tokens_per_usd
_BYTES_A_TOKEN = 2
"""Code takes three or four, so this overstates a prompt."""
_SHORTEST_ANSWER = 1500
_SAMPLE = 100_000
_STEPS_WITH_TOOLS, _STEPS = 5, 8


class Allowance(Middleware):
    """A call is made only if it is paid for even at its longest, so the budget is never passed."""

    usd_in: float
    usd_out: float
    """Both are for one token."""

    @classmethod
    def at(cls, endpoint: Endpoint) -> "Allowance":
        def price(tokens: Tokens) -> float:
            cost = priced(endpoint.spec, tokens, endpoint.url).cost_usd
            return _UNKNOWN_PRICE if cost is None else cost / _SAMPLE

        dearest = max(price(Tokens(input=_SAMPLE, cache_write=n)) for n in (0, _SAMPLE))
        return cls(usd_in=dearest, usd_out=price(Tokens(output=_SAMPLE)))

    async def before_model(self, run: Run, call: Call) -> Call:
        if not self.usd_out:
            return call
        claim, budget = run.seat.claim, run.request.budget_usd
        share = (budget - _usd(claim.spent)) / len(claim.called) - _usd(run.usage)
        asked = len(to_json([call.system, call.messages, call.tools, call.schema])) / _BYTES_A_TOKEN
        affordable = int((share - asked * self.usd_in) / self.usd_out)
        if affordable < _SHORTEST_ANSWER + (call.thinking.budget_tokens if call.thinking else 0):
            raise Stop("budget_exceeded", f"Too little is left of the ${budget:g} budget.")
        return replace(call, ceiling=affordable)


class FewLookups(Middleware):
    async def before_model(self, run: Run, call: Call) -> Call:
        if run.step >= _STEPS:
            raise Stop("max_steps", f"It gave no answer in {_STEPS} steps.")
        return call

    async def before_tool(self, run: Run, call: ToolCall) -> ToolCall | ToolResult:
        if run.step > _STEPS_WITH_TOOLS:
            return ToolResult(call.id, prompt("review_enough"), is_error=True)
        return call


def _usd(usage: Usage) -> float:
    if usage.cost_usd is None:
        return (usage.input_tokens + usage.output_tokens) * _UNKNOWN_PRICE
    return usage.cost_usd
