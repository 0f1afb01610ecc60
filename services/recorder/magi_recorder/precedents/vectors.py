"""A case's words as the vector by which it is compared."""

import re
from collections.abc import Iterable

from magi_shared.models.embedding import Embedder, Vectors

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


async def vectors_of(embedder: Embedder, texts: Iterable[str]) -> Vectors:
    """Every number is made the same first.

    A model goes by a number's digits and not by its size. That can be enough to pass a calibration
    on amounts from 100 to 900, and then to take 4,000 for 400.
    """
    return await embedder.embed([_NUMBER.sub("0", text) for text in texts])
