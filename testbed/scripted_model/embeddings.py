"""OpenAI's embeddings route. Texts are alike as far as they share words."""

import re
import zlib

from aiohttp import web

_DIMENSIONS = 200


def vector_of(text: str) -> list[float]:
    vector = [0.0] * _DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % _DIMENSIONS] += 1
    return vector


async def embed(request: web.Request) -> web.Response:
    texts = (await request.json())["input"]
    data = [{"index": at, "embedding": vector_of(text)} for at, text in enumerate(texts)]
    return web.json_response({"object": "list", "data": data})
