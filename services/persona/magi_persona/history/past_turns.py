"""What a model is shown of earlier turns. Pure."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from magi_shared.contract.result import Final, Result, voted_final
from magi_shared.domain.wording import in_full, position
from magi_shared.models.vocabulary import Message


@dataclass(frozen=True)
class PastTurn:
    result: Result
    context: str | None = None
    about: str | None = None
    """The ruling that it asked about, if it is a follow-up that named one."""


@dataclass(frozen=True)
class HistoryLimits:
    messages: int
    chars: int

    @property
    def turns(self) -> int:
        """How many turns it takes to fill it."""
        return (self.messages + 1) // 2

    def over(self, history: Sequence[Message]) -> list[Message]:
        last = history[-self.messages :] if self.messages else ()
        shown = [Message(m.role, shortened(m.content, self.chars)) for m in last]
        if shown and shown[0].role == "assistant":
            # Some APIs insist that the user speaks first.
            shown.insert(0, Message("user", "[Earlier messages are left out.]"))
        return shown


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[truncated: {len(text) - limit} more characters]"


def fenced(kind: str, text: str) -> str:
    """Material in an element that it cannot close, since the tag depends on all of it."""
    tag = f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def messages_of(turns: Sequence[PastTurn], chars: int) -> list[Message]:
    """Two messages a turn. Their parts share `chars`, so that none crowds out another."""
    history = []
    for turn in turns:
        asked = turn.result.question
        if turn.context:
            material = fenced("context", shortened(turn.context, chars // 2))
            asked = f"{shortened(asked, chars // 3)}\n\n{material}"
        history += [Message("user", asked), Message("assistant", _answer(turn.result, chars))]
    return history


def last_ruling(turns: Sequence[PastTurn]) -> PastTurn | None:
    return next((turn for turn in reversed(turns) if voted_final(turn.result)), None)


def ruling_in_words(final: Final, reason_chars: int, *, whole: bool = False) -> str:
    """`whole` adds each seat's analysis to its deciding point."""
    lines = [f"The council's ruling: {final.choice or final.verdict} ({_count(final)})."]
    if final.decided_by != "council":
        lines.append(
            f"That was not by the count. {shortened(final.summary.splitlines()[0], reason_chars)}"
        )
    for vote in final.agent_verdicts:
        sure = "" if vote.confidence is None else f", confidence {vote.confidence:g}"
        reason = shortened(in_full(vote) if whole else vote.reasoning, reason_chars)
        lines.append(f"{vote.agent_name} ({position(vote)}{sure}): {reason}")
    return "\n".join([*lines, *(f"{seat} was not asked." for seat in final.not_asked)])


def _count(final: Final) -> str:
    count = final.vote_count
    if final.choice_count is None:
        sides = [f"{count.approve} approve", f"{count.reject} reject"]
    else:
        sides = [f"{seats} for {option}" for option, seats in final.choice_count.items()]
    if final.council and final.score is not None:
        sides.insert(0, f"score {final.score:g} against a pass mark of {final.council.pass_mark}")
    return ", ".join([*sides, f"{count.abstain} abstain"])


def _answer(result: Result, chars: int) -> str:
    share = chars * 3 // 10
    if final := voted_final(result):
        return ruling_in_words(result.ruling or final, share)
    if result.responses:
        said = result.responses.items()
        return "\n\n".join(f"{name.upper()}: {shortened(text, share)}" for name, text in said)
    return result.response or f"[No answer: the case was {result.status}.]"
