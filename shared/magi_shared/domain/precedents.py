"""What of a case is a precedent, when precedents may decide, and their ruling. Pure."""

import hashlib
from typing import Any

from pydantic_core import to_json

from magi_shared.contract.ballots import folded
from magi_shared.contract.councils import Council
from magi_shared.contract.precedents import Consulted, Precedent, Wording
from magi_shared.contract.request import Request
from magi_shared.contract.result import LABELS, SIDE_OF, Final, VoteCount
from magi_shared.contract.trust import Label
from magi_shared.domain.tally import makeup

MOST_CHARS, MOST_REASON_CHARS = 2000, 500
EARLIER_NOTE = "Before that, "
"""In a label's note, this begins what somebody had said of an answer that no longer stands."""
_NAMED_IN_SUMMARY = 3


def text_of(question: str, context: str = "") -> Wording:
    """A long question leaves at least half of the room to its context."""
    question, context = question.strip(), context.strip()
    asked = question[: max(MOST_CHARS - len(context), MOST_CHARS // 2)]
    whole = len(question) + len(context) <= MOST_CHARS
    return Wording(question=asked, context=context[: MOST_CHARS - len(asked)], whole=whole)


def wording_of(request: Request, case_id: str) -> Wording:
    wording = text_of(request.question, request.context_text)
    in_conversation = request.conversation_history or request.conversation_id not in (None, case_id)
    if request.attachments or in_conversation or request.mode != "judge":
        return wording.model_copy(update={"whole": False})
    return wording


def key_of(text: str) -> int:
    """The same for the same words, whatever their letter case and spacing. It has 63 bits."""
    return int.from_bytes(hashlib.sha256(folded(text).encode()).digest()[:8]) >> 1


def precedent_from(label: Label, request: Request) -> Precedent:
    said = label.model_dump(include={"council", "owner", "source", "sampled", "by", "ts"})
    return Precedent(
        **dict(wording_of(request, label.case_id)),
        **said,
        id=label.case_id,
        answer=label.answer,
        reason=f"\n{label.note or ''}".partition(f"\n{EARLIER_NOTE}")[0].strip()[
            :MOST_REASON_CHARS
        ],
    )


def answers_of(council: Council) -> list[str]:
    return council.option_names or list(SIDE_OF.values())


def why_not_decide(council: Council) -> str | None:
    """None if its precedents may decide, once a policy says how firm they must be."""
    bars = {
        "its file does not have `decide: true`": not (
            council.precedents and council.precedents.decide
        ),
        "a seat has a veto": any(seat.veto for seat in council.seats),
        "it has `approvers`": council.approvers,
        "a rubric needs scores": council.rubric,
        "the request has adjusted it": council.adjusted,
    }
    return next((why for why, applies in bars.items() if applies), None)


def terms_sha256(council: Council) -> str:
    """Of what gives a council's precedents their meaning. Its seats have no part in that."""
    assert council.precedents
    use = council.precedents
    terms = [council.terms(), council.instructions, use.show, use.decide, use.share]
    return hashlib.sha256(to_json(terms)).hexdigest()


def ruling_by(consulted: Consulted, council: Council) -> Final:
    assert consulted.ruling
    answer, cited = consulted.ruling.answer, consulted.cited
    verdict = "chosen" if council.options else "approved" if answer == "approve" else "rejected"
    what = f"{answer} was chosen" if council.options else verdict.capitalize()
    behind = [each.id for each in cited if each.answer == answer]
    summary = (
        f"{what} by precedent, and no seat was asked. People decided so in {len(behind)} of the "
        f"{len(cited)} nearest cases, such as {', '.join(behind[:_NAMED_IN_SUMMARY])}."
    )
    return Final(
        verdict=verdict,
        label=LABELS[verdict],
        summary=summary,
        degraded=False,
        decided_by="precedent",
        vote_count=VoteCount(approve=0, reject=0, abstain=0),
        agent_verdicts=[],
        council=makeup(council, []),
        not_asked=[seat.name for seat in council.seats],
        choice=answer if council.options else None,
        precedents=list(cited),
    )


def with_precedents(final: Final, consulted: Consulted | None, council: Council) -> Final:
    """The seats' ruling, with what they were shown."""
    if not consulted:
        return final
    changes: dict[str, Any] = {"precedents": list(consulted.cited)}
    if consulted.fault:
        as_it_sat = makeup(council.model_copy(update={"precedents": None}), final.agent_verdicts)
        changes |= {"without_precedents": True, "council": as_it_sat}
    if consulted.cited:
        shown = ", ".join(each.id for each in consulted.cited)
        changes["summary"] = f"{final.summary}\nPrecedents shown: {shown}."
    return final.model_copy(update=changes)
