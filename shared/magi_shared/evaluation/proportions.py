"""Exact binomial arithmetic. Importing this imports SciPy, which takes a while."""

import math

from scipy.special import bdtr, betaincinv
from scipy.stats import hypergeom

from magi_shared.contract.trust import Share

_TAIL = 0.025


def share(count: int, of: int, inflation: float = 1) -> Share | None:
    """With its Clopper-Pearson interval, as if there were `inflation` times fewer cases."""
    if not of:
        return None
    hits, misses = count / inflation, (of - count) / inflation
    low = float(betaincinv(hits, misses + 1, _TAIL)) if hits else 0
    high = float(betaincinv(hits + 1, misses, 1 - _TAIL)) if misses else 1
    return Share(count=count, of=of, rate=count / of, low=low, high=high)


def at_most(count: int, of: int, rate: float) -> float:
    """The chance of `count` or fewer, if the true rate is `rate`."""
    return float(bdtr(count, of, rate)) if count < of else 1


def exceeds(first: tuple[int, int], second: tuple[int, int]) -> float:
    """Fisher's exact p-value for the first rate being the higher. Each is a count and a total."""
    (count, of), (other, other_of) = first, second
    if not of + other_of:
        return 1
    return float(hypergeom.sf(count - 1, of + other_of, count + other, of))


def differ(first: tuple[int, int], second: tuple[int, int]) -> float:
    return min(1, 2 * exceeds(first, second), 2 * exceeds(second, first))


def upper_bound(count: int, of: int, confidence: float) -> float:
    return float(betaincinv(count + 1, of - count, confidence)) if count < of else 1


def fewest_to_bound(rate: float, confidence: float) -> int:
    """How many cases it takes to bound a rate, if not one of them is wrong."""
    return math.ceil(math.log1p(-confidence) / math.log1p(-rate))
