"""A notice in words, for any channel. Pure."""

import json
from datetime import UTC
from typing import NamedTuple

from magi_shared.contract.notices import Notice
from magi_shared.contract.result import Vote

MOST_CHARS = 2800
"""Of a call or a question. One of Slack's blocks of text takes 3,000."""

_CONTEXT_CHARS, _METADATA_CHARS, _VOTES_CHARS, _REASON_CHARS = 1500, 600, 2000, 300
_CUT = " … [cut: the rest is in the console]"
_JOINERS = "\u200c\u200d"
"""They have no look of their own, but Persian and emoji are spelt with them."""


class Passage(NamedTuple):
    """Text from a user or a model, under a label of ours."""

    label: str
    text: str
    verbatim: bool = False


def headline(notice: Notice) -> str:
    pending = notice.pending
    if pending.kind == "approval":
        return one_line(f"{pending.agent} asks to call {pending.tool}", 140)
    if pending.kind == "question":
        return f"{pending.agent} has a question"
    why = "is split" if pending.kind == "split" else "is not sure enough to rule alone"
    return f"The council {notice.council} {why}"


def passages(notice: Notice) -> list[Passage]:
    pending = notice.pending
    found = []
    if pending.kind == "approval":
        call = _call(notice)
        shown = call if len(call) <= MOST_CHARS else call[:_CONTEXT_CHARS] + _CUT
        found.append(Passage("The call", shown, verbatim=True))
    elif pending.kind == "question":
        found.append(Passage("Its question", cut(pending.summary, MOST_CHARS)))
    question_chars = _CONTEXT_CHARS if pending.tool else MOST_CHARS
    metadata = "\n".join(one_line(f"{key}: {value}", 200) for key, value in notice.metadata.items())
    found += [
        Passage("Question" if notice.council else "Task", cut(notice.question, question_chars)),
        Passage("Context", cut(notice.context, _CONTEXT_CHARS), verbatim=True),
        Passage("Metadata", cut(metadata, _METADATA_CHARS)),
        Passage("Votes", cut("\n".join(map(_vote, notice.votes)), _VOTES_CHARS)),
    ]
    return [passage for passage in found if passage.text]


def is_whole(notice: Notice) -> bool:
    """Whether `passages` has all of what a person would be saying yes to."""
    decided = _call(notice) if notice.pending.kind == "approval" else notice.question
    return len(decided) <= MOST_CHARS


def terms(notice: Notice) -> str:
    """Whose it is, who may decide it, and by when."""
    pending = notice.pending
    said = [f"Asked by {pending.owner}, in case {pending.case_id}."]
    if count := notice.attachments:
        said.append(f"It has {count} attachment{'s' * (count > 1)}, in the console.")
    if (approvers := pending.approvers) and pending.kind != "question":
        people = "one person" if approvers.count == 1 else f"{approvers.count} people"
        among = f" in {one_line(' or '.join(approvers.groups), 300)}" if approvers.groups else ""
        said.append(f"It takes {people}{among}{', not the asker' * approvers.not_requester}.")
    if pending.expires:
        said.append(f"It expires on {pending.expires.astimezone(UTC):%Y-%m-%d at %H:%M} UTC.")
    return " ".join(said)


def cut(text: str, limit: int) -> str:
    """Never without a sign, and with nothing in it that could hide or reorder other text."""
    lines = "\n".join(text[:limit].strip().splitlines())
    shown = "".join(
        c if c.isprintable() or c.isspace() or c in _JOINERS else "\ufffd" for c in lines
    )
    return shown if len(text) <= limit else shown + _CUT


def one_line(text: str, limit: int) -> str:
    joined = " ".join(text.split())
    return cut(joined[:limit], limit) + "…" * (len(joined) > limit)


def _call(notice: Notice) -> str:
    """With whatever would be invisible spelt out."""
    written = json.dumps(notice.pending.input, ensure_ascii=False, indent=2)
    spelt = "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in written)
    return f"{notice.pending.tool} {spelt}"


def _vote(vote: Vote) -> str:
    sure = "" if vote.confidence is None else f" ({vote.confidence:.0%})"
    return f"{vote.agent_name}: {vote.answer}{sure}. {one_line(vote.reasoning, _REASON_CHARS)}"
