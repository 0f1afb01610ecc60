"""The recorder's answers about precedents, and the embedding that they wait for."""

import asyncio
import time
from contextlib import suppress
from importlib import import_module

import structlog
from sqlalchemy import ColumnElement, func, select, true

from magi_recorder.database import Database
from magi_recorder.precedents import copying, weighing
from magi_recorder.precedents.index import Index, Vector, owner_key
from magi_recorder.precedents.memory import Memory
from magi_recorder.precedents.vectors import vectors_of
from magi_recorder.precedents.weighing import Case, Precedents
from magi_recorder.tables import PRECEDENTS
from magi_shared.contract import precedents as asked
from magi_shared.contract.errors import Refusal
from magi_shared.domain.precedents import key_of
from magi_shared.models.embedding import Embedder
from magi_shared.stores.councils import CouncilStore
from magi_shared.waiting import at_most

_POLL_S, _AFTER_A_FAULT_S = 1, 10
_PATIENCE_S = 3
_MOST_TO_WAIT_FOR = 500
_ALL = true()


class Library:
    def __init__(self, database: Database, embedder: Embedder, councils: CouncilStore) -> None:
        self._database, self._embedder, self._councils = database, embedder, councils
        self._memory = Memory(database, embedder.name)
        self._fault: Refusal | None = None
        self._of_one_model = False
        self._asked_for: set[str] = set()
        """A candidate may use precedents where the council that is in force does not."""
        self._wanted, self._next_pass = asyncio.Event(), asyncio.Event()

    async def follow(self) -> None:
        """Only for councils that use their precedents, so that no other pays for a model."""
        while True:
            self._wanted.clear()
            passed, self._next_pass = self._next_pass, asyncio.Event()
            try:
                councils = await self._councils.all()
                names = self._asked_for.union(each.name for each in councils if each.precedents)
                if any([await self._embed_some(name) for name in names]):
                    self._wanted.set()
                self._fault = None
            except Refusal as fault:
                if str(fault) != str(self._fault):
                    structlog.get_logger().warning("precedents wait", fault=str(fault))
                self._fault = fault
            passed.set()
            await at_most(_AFTER_A_FAULT_S if self._fault else _POLL_S, self._wanted)

    async def forget(self) -> None:
        """After a fault, what comes back may be another database."""
        self._of_one_model = False
        await self._memory.clear()

    async def consult(self, enquiry: asked.Enquiry) -> asked.Consulted:
        needed: ColumnElement[bool] = _ALL
        if enquiry.fit:
            same_words = PRECEDENTS.c.words_key == key_of(enquiry.wording.text)
            needed = same_words | (PRECEDENTS.c.seq <= enquiry.fit.until)
        # A candidate, which sits as NAME:candidate, has the precedents of the council itself.
        index = await self._index_of(enquiry.council.name.partition(":")[0], needed)
        vector = await self._vector_of(enquiry.wording.text)
        return weighing.consult(index, self._embedder.name, enquiry, vector)

    async def fit(self, wanted: asked.FitRequest) -> asked.PrecedentCalibration:
        # SciPy takes a second to import, for which no decision should stand still.
        await asyncio.to_thread(import_module, "magi_recorder.precedents.fitting")
        from magi_recorder.precedents.fitting import calibrate

        index = (await self._index_of(wanted.council.name)).snapshot()
        return await asyncio.to_thread(calibrate, index, self._embedder.name, wanted)

    async def left_over(self, wanted: asked.LeftOverRequest) -> asked.LeftOver:
        """Of a case that has no words and is no precedent nothing is known, so it is left out."""
        index = (await self._index_of(wanted.council.name)).snapshot()
        precedents, rung = Precedents(index, wanted.council, wanted.fit.until), wanted.fit.rung
        assert rung
        texts = [past.wording.text for past in wanted.cases if past.wording]
        vectors = iter(await vectors_of(self._embedder, texts) if texts else ())

        def reaches_seats(past: asked.PastCase) -> bool:
            if past.wording:
                case = Case.of(next(vectors), wanted.owner, past.wording, past.group)
                whole = past.wording.whole
            elif (place := index.place_of(past.id)) is not None:
                case, whole = Case.at(index, place), index.rows["whole"][place]
            else:
                return False
            return not (whole and precedents.ruling(case, rung))

        reaching = await asyncio.to_thread(list, map(reaches_seats, wanted.cases))
        return asked.LeftOver(reaches_seats=reaching)

    async def page(self, search: asked.PrecedentSearch) -> asked.PrecedentPage:
        wanted, column = search.wanted, PRECEDENTS.c
        theirs = column.council == search.council
        if search.owner:
            theirs &= column.owner_key == owner_key(search.owner)
        listing = select(column.seq, column.body).where(theirs).order_by(column.seq.desc())
        alike = await self._most_alike(search, wanted.q) if wanted.q else {}
        if wanted.q:
            listing = listing.where(column.id.in_(alike))
        if wanted.id:
            listing = listing.where(column.id.in_(wanted.id))
        if wanted.before:
            listing = listing.where(column.seq < wanted.before)
        async with self._database.transaction() as connection:
            rows = (await connection.execute(listing.limit(wanted.limit + 1))).all()
        found = [
            asked.ListedPrecedent.model_validate_json(row.body) for row in rows[: wanted.limit]
        ]
        found = [each.model_copy(update={"similarity": alike.get(each.id)}) for each in found]
        return asked.PrecedentPage(
            precedents=sorted(found, key=lambda each: -(each.similarity or 0)),
            total=await self._count(theirs),
            unindexed=await self._count(theirs & column.model.is_(None)),
            fault=str(self._fault) if self._fault else None,
            next_before=rows[wanted.limit - 1].seq if len(rows) > wanted.limit else None,
        )

    async def _most_alike(self, search: asked.PrecedentSearch, text: str) -> dict[str, float]:
        index, vector = await self._index_of(search.council), await self._vector_of(text)
        among = index.rows["alive"].copy()
        if search.owner:
            among &= index.rows["owner_key"] == owner_key(search.owner)
        return {c.id: c.similarity for c in index.nearest(vector, among, search.wanted.limit)}

    async def _vector_of(self, text: str) -> Vector:
        vector: Vector = (await vectors_of(self._embedder, [text]))[0]
        return vector

    async def _index_of(self, council: str, needed: ColumnElement[bool] = _ALL) -> Index:
        """Once it has all that are `needed`. It never answers from a part of them."""
        self._asked_for.add(council)
        await self._keep_to_one_model()
        due = copying.unembedded(council) & needed
        give_up_at = time.monotonic() + _PATIENCE_S
        while 0 < (left := await self._count(due)) <= _MOST_TO_WAIT_FOR:
            passed = self._next_pass
            self._wanted.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(passed.wait(), give_up_at - time.monotonic())
            if self._fault or not passed.is_set():
                break
        if not left:
            return await self._memory.index_of(council)
        if self._fault:
            raise Refusal("unavailable", str(self._fault))
        seconds = 1 if left <= _MOST_TO_WAIT_FOR else 5
        raise Refusal("unavailable", f"{left:,} precedents have yet to be embedded", seconds)

    async def _embed_some(self, council: str) -> bool:
        await self._keep_to_one_model()
        embedded = await copying.embed_some(self._database, self._embedder, council)
        await self._memory.index_of(council)  # So that no case waits while a large one is read.
        return embedded

    async def _keep_to_one_model(self) -> None:
        if not self._of_one_model:
            await copying.unembed_others(self._database, self._embedder.name)
            self._of_one_model = True

    async def _count(self, which: ColumnElement[bool]) -> int:
        async with self._database.transaction() as connection:
            counted = select(func.count()).select_from(PRECEDENTS).where(which)
            return (await connection.execute(counted)).scalar_one()
