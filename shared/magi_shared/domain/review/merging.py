"""Finding out which seats said the same thing."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, median_high

from magi_shared.contract.findings import SEVERITIES, Finding

_ALIKE = 0.28
"""The least likeness of two findings that say the same. `benchmarks.review` measures it."""
_SAME_LINES = 0.15
"""Added for findings about the same lines, which then need fewer words in common."""
_STEM = 5
# The words in an identifier count one by one. Japanese has no spaces, so two characters do.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\u3040-\u9fff]{1,2}|[^\W\dA-Za-z_]+")
_FILLER = re.compile(
    "an?|the|of|to|in|on|at|by|for|with|from|as|is|are|be|was|were|been|its?|this|that|these|those"
    "|which|and|or|but|not?|if|when|while|than|then|so|can|could|may|might|will|would|should|does"
    "|do|has|have|had|into|instead|there|their|they|because|due|causes?|causing|leads?|leading"
    "|potential(ly)?"
)


def merge(findings: Sequence[Finding]) -> list[Finding]:
    """The likest are joined first. Two findings of one seat are two faults, and stay apart."""
    likeness = _likeness(findings)
    groups = [[index] for index in range(len(findings))]

    def link(pair: tuple[list[int], list[int]]) -> float:
        seats = [seat for group in pair for index in group for seat in findings[index].seats]
        if len(set(seats)) < len(seats):
            return 0
        return fmean(likeness[a][b] for a in pair[0] for b in pair[1])

    while (pair := max(combinations(groups, 2), key=link, default=None)) and link(pair) >= _ALIKE:
        groups.remove(pair[1])
        pair[0].extend(pair[1])
    return [_as_one(sorted(group), findings, likeness) for group in groups]


def repeats(finding: Finding, earlier: Finding) -> bool:
    return _overlap(finding, earlier) and _likeness([finding, earlier])[0][1] >= _ALIKE


def _as_one(group: list[int], findings: Sequence[Finding], likeness: list[list[float]]) -> Finding:
    """In the words of the most central member. Of two, that is the one that says more."""
    central = max(
        group,
        key=lambda a: (round(sum(likeness[a][b] for b in group), 6), len(_text(findings[a]))),
    )
    rank = median_high(SEVERITIES.index(findings[index].severity) for index in group)
    seats = [seat for index in group for seat in findings[index].seats]
    return findings[central].model_copy(update={"seats": seats, "severity": SEVERITIES[rank]})


def _likeness(findings: Sequence[Finding]) -> list[list[float]]:
    """The cosine of their TF-IDF vectors. A word that all of them use tells little."""
    counts = [Counter(_stems(_text(finding))) for finding in findings]
    users = Counter(stem for count in counts for stem in count)
    rarity = {stem: 1 + math.log((1 + len(counts)) / (1 + n)) for stem, n in users.items()}
    vectors = [{s: (1 + math.log(n)) * rarity[s] for s, n in count.items()} for count in counts]
    lengths = [math.hypot(*vector.values()) or 1 for vector in vectors]

    def between(a: int, b: int) -> float:
        if findings[a].path != findings[b].path:
            return 0
        shared = sum(weight * vectors[b].get(stem, 0) for stem, weight in vectors[a].items())
        return shared / lengths[a] / lengths[b] + _SAME_LINES * _overlap(findings[a], findings[b])

    return [[between(a, b) for b in range(len(findings))] for a in range(len(findings))]


def _overlap(a: Finding, b: Finding) -> bool:
    return a.path == b.path and 0 < max(a.line, b.line) <= min(a.end_line, b.end_line)


def _text(finding: Finding) -> str:
    return f"{finding.title} {finding.detail}"


def _stems(text: str) -> list[str]:
    words = map(str.lower, _WORD.findall(text))
    return [word[:_STEM] for word in words if not _FILLER.fullmatch(word)]
