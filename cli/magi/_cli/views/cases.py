"""Past cases as the terminal shows them."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.panel import Panel

from magi._cli.views.terminal import plain, table
from magi._cli.views.vote_view import ending
from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.result import Result, Vote
from magi_shared.domain.wording import in_full, position

_WIDE = 110


def headline(question: str) -> str:
    return " ".join(question.split())


def table_of(cases: Sequence[Listed], width: int) -> RenderableType:
    """An id is never cut, so in a narrow terminal the question takes a line of its own."""
    rows = [(c.case_id, _when(c), _outcome(c), headline(c.question)) for c in cases]
    if width < _WIDE:
        lines = []
        for *facts, question in rows:
            asked = plain(f"  {question}")
            asked.truncate(width, overflow="ellipsis")
            lines += [plain("  ".join(facts), "dim"), asked]
        return Group(*lines)
    shown = table(("Case", "Asked", "Outcome", "Question"), rows)
    shown.expand, shown.columns[-1].ratio, shown.columns[-1].overflow = True, 1, "ellipsis"
    for column in shown.columns:
        column.no_wrap = True
    return shown


def whole(result: Result) -> RenderableType:
    said = [(_signature(vote), in_full(vote)) for vote in result.votes or votes_in(result)]
    said += [(persona.upper(), text) for persona, text in (result.responses or {}).items()]
    said += [("Answer", result.response)] if result.response else []
    council = Listed.of(result).council
    facts = [_when(result), result.mode, council and f"council {council}"]
    facts += [f"conversation {result.conversation_id}", *map("=".join, result.metadata.items())]
    return Group(
        plain(result.question, "bold"),
        plain(" · ".join(filter(None, facts)), "dim"),
        *(Panel(plain(text), title=plain(title), title_align="left") for title, text in said),
        ending(result),
    )


def _signature(vote: Vote) -> str:
    sure = "" if vote.confidence is None else f"{vote.confidence:.0%}"
    detail = vote.error.code if vote.error else sure
    return " · ".join(
        filter(None, [vote.agent_name, vote.choice or position(vote).upper(), detail])
    )


def _when(case: Listed | Result) -> str:
    return f"{case.timestamp.astimezone():%Y-%m-%d %H:%M}"


def _outcome(case: Listed) -> str:
    if case.waits_for:
        return "paused" if case.waits_for == "paused" else f"waiting ({case.waits_for})"
    if case.status != "completed":
        return case.status
    outcome = f"chose {case.choice}" if case.choice else case.verdict or case.mode
    return f"{outcome}, split" if case.split else outcome
