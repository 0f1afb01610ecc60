"""Fetching the earlier turns that a case needs."""

from magi_persona.history.past_turns import HistoryLimits, PastTurn
from magi_shared.contract.result import voted_final
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.connection import Bus


async def load_history(bus: Bus, claim: Claim, window: HistoryLimits) -> list[PastTurn]:
    """Enough to fill the window, oldest first. A follow-up's ruling is the last among them."""
    wants_ruling = claim.mode == "followup"
    about = claim.request.about if claim.request else None
    turns: list[PastTurn] = []
    async for earlier in bus.conversations.before(claim):
        full = len(turns) >= window.turns
        if full and not wants_ruling:
            break
        if not isinstance(earlier, Outcome):
            continue
        ruled = voted_final(earlier.result) is not None
        if ruled and wants_ruling and about not in (None, earlier.case_id):
            # A model would take "Why?" to be about this one, or about the talk that followed it.
            turns = [turn for turn in turns if turn.about == about]
        elif ruled or not full:
            turns.append(await _past_turn(bus, earlier))
            wants_ruling = wants_ruling and not ruled
    return turns[::-1]


async def _past_turn(bus: Bus, outcome: Outcome) -> PastTurn:
    opened = await bus.cases.opened(outcome.case_id)
    if not (opened and opened.request):
        return PastTurn(outcome.result)
    return PastTurn(outcome.result, opened.request.context, opened.about)
