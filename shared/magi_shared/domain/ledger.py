"""What a case has spent, by its events."""

from collections.abc import Sequence

from magi_shared.contract.events import Conclusion, Event, Report
from magi_shared.contract.ledger import Spent
from magi_shared.contract.result import Usage


class LedgerLine(Spent):
    """Of one seat in one round."""

    seat: str
    round: int


def with_event(lines: Sequence[LedgerLine], event: Event) -> Sequence[LedgerLine]:
    """A case's lines after an event. Events give a seat's running total, not what was added."""
    match event:
        case Report(type="cost", data={"usage": usage, **rest}):
            total, model = Usage.model_validate(usage), rest.get("model")
        case Conclusion():
            total, model = event.usage, event.model
        case _:
            return lines
    day = event.ts.date()
    own = [line for line in lines if (line.seat, line.round) == (event.seat, event.round)]
    if _tokens(total) <= sum(map(_tokens, own)):
        return lines
    before = [line for line in own if line.day != day]
    paid = sum(line.cost_usd or 0 for line in before)
    today = LedgerLine(
        day=day,
        agent=event.agent,
        model=str(model) if model else next((line.model for line in own), None),
        seat=event.seat,
        round=event.round,
        input_tokens=total.input_tokens - sum(line.input_tokens for line in before),
        output_tokens=total.output_tokens - sum(line.output_tokens for line in before),
        cost_usd=None if total.cost_usd is None else round(total.cost_usd - paid, 8),
    )
    return [*(line for line in lines if line in before or line not in own), today]


def _tokens(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens
