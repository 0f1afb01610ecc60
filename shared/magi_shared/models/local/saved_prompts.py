"""Keeps the processed start of each prompt on disk, so that a later run need not read it again.

Only what an agent is told before any case is kept, and never a question or its material.
"""

import hashlib
import os
import secrets
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from pathlib import Path

from pydantic_core import to_json

from magi_shared.models.local.native import Native
from magi_shared.models.local.window import Slot
from magi_shared.models.vocabulary import ModelFailure

_FEWEST_TOKENS = 100
_MOST_FILES = 16


def name_of(opening: Sequence[int]) -> str:
    return hashlib.sha256(to_json(opening)).hexdigest()[:32]


class SavedPrompts:
    def __init__(self, native: Native, folder: Path | None) -> None:
        self._native, self._folder = native, folder

    async def load(self, slot: Slot, opening: Sequence[int]) -> AsyncGenerator[int]:
        """Have the slot hold these tokens. If they must be read, gives how many are, as it goes."""
        name = name_of(opening)
        if self._folder and len(opening) >= _FEWEST_TOKENS and slot.opening != name:
            slot.opening, file = "", self._folder / f"{name}.bin"
            if not await self._restore(slot, file):
                async with aclosing(self._native.read(opening, slot.number)) as progress:
                    async for done in progress:
                        yield done
                await self._save(slot, file)
        slot.opening = name

    async def _restore(self, slot: Slot, file: Path) -> bool:
        with suppress(OSError, ModelFailure):
            os.utime(file)  # Those used longest ago are the ones to go.
            await self._native.on_slot(slot.number, "restore", file.name)
            return True
        return False

    async def _save(self, slot: Slot, file: Path) -> None:
        """A full disk costs only time. Another process never sees half a file."""
        partial = file.with_name(f"{secrets.token_hex(8)}.partial")
        with suppress(OSError, ModelFailure):
            try:
                await self._native.on_slot(slot.number, "save", partial.name)
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)
            _drop_oldest(file.parent)


def _drop_oldest(folder: Path) -> None:
    for file in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime)[:-_MOST_FILES]:
        file.unlink()
