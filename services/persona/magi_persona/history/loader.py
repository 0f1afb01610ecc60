"""Fetching the earlier turns that a case needs."""

from magi_persona.history.past_turns import HistoryLimits, PastTurn, last_ruling
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.connection import Bus


async def load_history(bus: Bus, claim: Claim, window: HistoryLimits) -> list[PastTurn]:
    """Enough to fill the window, oldest first. A follow-up always gets the last ruling too."""
    wants_ruling = claim.mode == "followup"
    turns: list[PastTurn] = []
    async for earlier in bus.conversations.before(claim):
        full = len(turns) >= window.turns
        if full and (not wants_ruling or last_ruling(turns)):
            break
        if isinstance(earlier, Outcome) and (not full or earlier.result.final):
            opened = await bus.cases.opened(earlier.case_id)
            context = opened.request.context if opened and opened.request else None
            turns.append(PastTurn(earlier.result, context))
    return turns[::-1]
