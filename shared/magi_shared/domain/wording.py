"""The words in which a ruling is told, in the question's language."""

import re
from collections.abc import Mapping

from magi_shared.contract.result import LABELS, Vote

Words = Mapping[str, str]

_KANA = re.compile("[\u3041-\u30fa]")

_ENGLISH = {
    "approved": "Approved",
    "rejected": "Rejected",
    "chosen": "Chosen",
    "held": "Held",
    "first line": "{verdict}: {tally}{provisos}.",
    "comma": ", ",
    "sides": "{approve} for, {reject} against",
    "choice": "{choice}, with {count}",
    "chose": "{count} for {option}",
    "score": "a score of {score:g} against a mark of {mark:g} ({each})",
    "abstained": "{abstain} abstained",
    "unanimous": " (every seat must approve)",
    "all agree": " (every seat must agree)",
    "median": " (the median counts)",
    "weighted": " (votes are weighted)",
    "veto": " (a seat with a veto did not approve)",
    "veto differs": " (a seat with a veto must agree)",
    "early": " (the other votes could not have changed it)",
    "screened": " (a screening stage was sure enough)",
    "leads": "{name}: {reasoning}",
    "dissents": "Dissent from {name}: {reasoning}",
    "approve": "{name} is for: {reasoning}",
    "reject": "{name} is against: {reasoning}",
    "choose": "{name} chose {choice}: {reasoning}",
    "abstain": "{name} abstained ({cause}).",
    "not asked": "Not asked: {names}.",
}
_JAPANESE = {
    **LABELS,
    "first line": "{verdict}：{tally}{provisos}。",
    "comma": "、",
    "sides": "賛成{approve}、反対{reject}",
    "choice": "{choice}（{count}）",
    "chose": "{option}に{count}票",
    "score": "得点{score:g}、合格点{mark:g}（{each}）",
    "abstained": "棄権{abstain}",
    "unanimous": "（全会一致が必要）",
    "all agree": "（全会一致が必要）",
    "median": "（中央値による）",
    "weighted": "（重み付き）",
    "veto": "（拒否権を持つ席が賛成せず）",
    "veto differs": "（拒否権を持つ席の同意が必要）",
    "early": "（残りの票では覆らない）",
    "screened": "（一次審査の確信度が十分）",
    "leads": "{name}：{reasoning}",
    "dissents": "{name}の異論：{reasoning}",
    "approve": "{name}は賛成：{reasoning}",
    "reject": "{name}は反対：{reasoning}",
    "choose": "{name}は{choice}を選択：{reasoning}",
    "abstain": "{name}は棄権（{cause}）。",
    "not asked": "招集されなかった席：{names}。",
}


def is_japanese(question: str) -> bool:
    return _KANA.search(question) is not None


def words_for(question: str) -> Words:
    return _JAPANESE if is_japanese(question) else _ENGLISH


def described(name: str, description: str) -> str:
    """On one line."""
    return f"{name}: {' '.join(description.split())}" if description.strip() else name


def position(vote: Vote) -> str:
    """Such as "approve", "P2" or "reject, score 0.4"."""
    return vote.answer if vote.score is None else f"{vote.answer}, score {vote.score:g}"


def in_detail(vote: Vote) -> str:
    """What a seat wrote beside its deciding point: a line for each criterion, and the analysis."""
    scores = (described(f"{name}, {s.score}", s.reason) for name, s in (vote.scores or {}).items())
    return "\n\n".join(filter(None, ["\n".join(scores), vote.analysis]))


def in_full(vote: Vote) -> str:
    point = "" if vote.reasoning in vote.analysis else vote.reasoning
    return "\n\n".join(filter(None, [point, in_detail(vote)]))
