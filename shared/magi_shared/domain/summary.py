"""The ruling in words, composed from the votes and never by a model."""

import re
from collections.abc import Sequence

from magi_shared.contract.councils import Council
from magi_shared.contract.result import Vote, VoteCount

_QUOTED_CHARS = 400
_KANA = re.compile("[\u3041-\u30fa]")

_ENGLISH = {
    "approved": "Approved",
    "rejected": "Rejected",
    "held": "Held",
    "count": "{verdict}: {approve} for, {reject} against{abstained}{rule}.",
    "abstained": ", {abstain} abstained",
    "unanimous": " (every seat must approve)",
    "weighted": " (votes are weighted)",
    "veto": " (a seat with a veto did not approve)",
    "early": " (the other votes could not have changed it)",
    "leads": "{name}: {reasoning}",
    "dissents": "Dissent from {name}: {reasoning}",
    "approve": "{name} is for: {reasoning}",
    "reject": "{name} is against: {reasoning}",
    "abstain": "{name} abstained ({cause}).",
}
_JAPANESE = {
    "approved": "承認",
    "rejected": "否決",
    "held": "保留",
    "count": "{verdict}：賛成{approve}、反対{reject}{abstained}{rule}。",
    "abstained": "、棄権{abstain}",
    "unanimous": "（全会一致が必要）",
    "weighted": "（重み付き）",
    "veto": "（拒否権を持つ席が賛成せず）",
    "early": "（残りの票では覆らない）",
    "leads": "{name}：{reasoning}",
    "dissents": "{name}の異論：{reasoning}",
    "approve": "{name}は賛成：{reasoning}",
    "reject": "{name}は反対：{reasoning}",
    "abstain": "{name}は棄権（{cause}）。",
}


def summarise(
    question: str, council: Council, verdict: str, count: VoteCount, votes: Sequence[Vote]
) -> str:
    """The count, the surest voice on the winning side, all dissent, and who abstained."""
    words = _JAPANESE if _KANA.search(question) else _ENGLISH
    lines = [
        words["count"].format(
            verdict=words[verdict],
            approve=count.approve,
            reject=count.reject,
            abstained=words["abstained"].format(abstain=count.abstain) if count.abstain else "",
            rule="".join(words[name] for name in _provisos(council, votes)),
        )
    ]
    cast = [vote for vote in votes if not vote.error]
    if side := {"approved": "approve", "rejected": "reject"}.get(verdict):
        winners = [vote for vote in cast if vote.verdict == side]
        lines.append(_quote(words["leads"], max(winners, key=lambda vote: vote.confidence or 0)))
        lines += [_quote(words["dissents"], vote) for vote in cast if vote.verdict != side]
    else:
        lines += [_quote(words[vote.verdict], vote) for vote in cast]
    lines += [
        words["abstain"].format(name=vote.agent_name, cause=vote.error.code)
        for vote in votes
        if vote.error
    ]
    return "\n".join(lines)


def _provisos(council: Council, votes: Sequence[Vote]) -> list[str]:
    """Why the count alone may not explain the ruling."""
    unwilling = {vote.agent_name for vote in votes if vote.verdict != "approve"}
    holds = {
        "unanimous": council.rule == "unanimous",
        "weighted": len({seat.weight for seat in council.seats}) > 1,
        "veto": any(seat.veto and seat.name in unwilling for seat in council.seats),
        "early": len(votes) < len(council.seats),
    }
    return [name for name, applies in holds.items() if applies]


def _quote(form: str, vote: Vote) -> str:
    # On one line, so that a model's words cannot pass for a line of the summary.
    reasoning = " ".join(vote.reasoning.split())
    if len(reasoning) > _QUOTED_CHARS:
        reasoning = reasoning[:_QUOTED_CHARS] + "…"
    return form.format(name=vote.agent_name, reasoning=reasoning)
