"""One council's precedents in memory, and the search for the nearest. Pure.

A search first compares only the signs of the vectors, 64 at a time, and then measures the best
candidates exactly. It has no structure that depends on the order in which precedents came.
"""

import copy
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from magi_shared.contract.precedents import Precedent
from magi_shared.contract.result import Cited
from magi_shared.domain.precedents import key_of

Vector = NDArray[np.floating]
Mask = NDArray[np.bool_]

_CANDIDATES = 1000


class Entry(NamedTuple):
    """What a search needs of a precedent. Its owner, group and words are known by their keys."""

    id: str
    answer: str
    seq: int
    owner_key: int
    group_key: int
    words_key: int
    sampled: bool
    whole: bool

    @classmethod
    def of(cls, precedent: Precedent, seq: int) -> Self:
        p = precedent
        keys = owner_key(p.owner), key_of(p.group or p.text), key_of(p.text)
        return cls(p.id, p.answer, seq, *keys, p.sampled, p.whole)


def owner_key(owner: str) -> int:
    """Unlike words, owners that differ in letter case are different."""
    return key_of(owner.encode().hex())


_ROW = np.dtype(
    [
        *((name, np.int64) for name in ("seq", "owner_key", "group_key", "words_key")),
        ("sampled", bool),
        ("whole", bool),
        ("answer", np.int32),
        ("alive", bool),
    ],
    align=True,
)


class Index:
    """A place is never used twice, so that a snapshot can share the vectors."""

    def __init__(self) -> None:
        self._ids: list[str] = []
        self._places: dict[str, int] = {}
        self._answers: list[str] = []
        self._rows = np.zeros(0, _ROW)
        self._vectors = np.zeros((0, 0), np.float16)
        self._signs = np.zeros((0, 0), np.uint64)

    @property
    def rows(self) -> NDArray[np.void]:
        """By place, with the fields of an `Entry`, and `alive`."""
        return self._rows[: len(self._ids)]

    def add(self, entries: Sequence[Entry], vectors: Vector) -> None:
        start, end = len(self._ids), len(self._ids) + len(entries)
        signs = _signs_of(vectors)
        if end > len(self._rows):
            self._grow(end + end // 4, vectors.shape[1], len(signs))
        self._vectors[start:end], self._signs[:, start:end] = vectors, signs
        self._answers += sorted({entry.answer for entry in entries}.difference(self._answers))
        codes = {answer: code for code, answer in enumerate(self._answers)}
        self._rows[start:end] = [(*entry[2:], codes[entry.answer], True) for entry in entries]
        for place, entry in enumerate(entries, start):
            self.remove(entry.id)
            self._places[entry.id] = place
            self._ids.append(entry.id)

    def remove(self, id: str) -> None:
        if (place := self._places.pop(id, None)) is not None:
            self._rows["alive"][place] = False

    def snapshot(self) -> Self:
        """For work in another thread, while this one goes on changing."""
        other = copy.copy(self)
        other._ids, other._places, other._rows = [*self._ids], {**self._places}, self._rows.copy()
        other._answers = [*self._answers]
        return other

    def place_of(self, id: str) -> int | None:
        return self._places.get(id)

    def vector_at(self, place: int) -> Vector:
        return np.array(self._vectors[place], np.float32)

    def answer_at(self, place: int) -> str:
        return self._answers[int(self._rows["answer"][place])]

    def answering(self, answers: Collection[str]) -> Mask:
        """Those that are there, and give one of these answers."""
        wanted = np.array([answer in answers for answer in self._answers], bool)
        found: Mask = self.rows["alive"] & wanted[self.rows["answer"]]
        return found

    def nearest(self, vector: Vector, among: Mask, count: int) -> list[Cited]:
        """The nearest first, and of two that are as near, the later."""
        places = np.flatnonzero(among)
        if not (len(places) and count):
            return []
        if len(places) > _CANDIDATES:
            differing = np.bitwise_count(self._signs[:, : len(among)] ^ _signs_of(vector[None]))
            distances = differing.sum(axis=0, dtype=np.int32)[places]
            places = places[np.argpartition(distances, _CANDIDATES)[:_CANDIDATES]]
        alike = np.minimum(self._vectors[places].astype(np.float32) @ vector, 1)
        return [
            Cited(
                id=self._ids[places[at]],
                answer=self.answer_at(places[at]),
                similarity=round(float(alike[at]), 4),
            )
            for at in np.lexsort((-self._rows["seq"][places], -alike))[:count]
        ]

    def _grow(self, room: int, dimensions: int, words: int) -> None:
        rows, vectors = np.zeros(room, _ROW), np.zeros((room, dimensions), np.float16)
        signs = np.zeros((words, room), np.uint64)
        if held := len(self._ids):
            rows[:held], vectors[:held] = self.rows, self._vectors[:held]
            signs[:, :held] = self._signs[:, :held]
        self._rows, self._vectors, self._signs = rows, vectors, signs


def _signs_of(vectors: Vector) -> NDArray[np.uint64]:
    """A column for each vector."""
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(bits, axis=1).view(np.uint64).T
