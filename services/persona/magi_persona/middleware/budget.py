"""Stops the work when its money or its steps are spent."""

from contextlib import suppress

from pydantic import Field

from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.bus.faults import BUS_FAULTS, retry_forever
from magi_shared.models.vocabulary import Call
from magi_shared.stores.spending import CapSpent


class Budget(Middleware):
    """Every agent with tools has this. The lower of its limits and the request's applies."""

    usd: float = Field(float("inf"), gt=0)
    max_steps: int = Field(100_000, ge=1)
    tokens_per_usd: int = Field(500_000, ge=1, description="For a model with no known price")

    async def before_model(self, run: Run, call: Call) -> Call:
        usd = min(self.usd, run.request.budget_usd)
        steps = min(self.max_steps, run.request.max_steps)
        usage = run.usage
        tokens = usage.input_tokens + usage.output_tokens
        if run.seat.writer.steps >= steps:
            raise Stop("max_steps", f"Stopped at the limit of {steps} steps.")
        if (usage.cost_usd or 0) >= usd:
            raise Stop("budget_exceeded", f"Stopped at ${usage.cost_usd:.2f} of a ${usd:g} budget.")
        if usage.cost_usd is None and tokens >= usd * self.tokens_per_usd:
            raise Stop(
                "budget_exceeded",
                f"Stopped at {tokens:,} tokens, which stand for the ${usd:g} budget "
                "since the model has no known price.",
            )
        await _check_daily_cap(run)
        return call


async def _check_daily_cap(run: Run) -> None:
    claim, spending = run.seat.claim, run.seat.bus.spending
    if not ((key_id := claim.key_id) and (cap := claim.daily_usd)):
        return
    try:
        if claim.mode == "task":
            await retry_forever(lambda: spending.left(key_id, cap))
        elif run.seat.writer.steps:
            # A vote's first step was reserved for, and no ruling waits for the counter.
            with suppress(*BUS_FAULTS):
                await spending.left(key_id, cap)
    except CapSpent as spent:
        raise Stop("budget_exceeded", f"{spent}.") from None
