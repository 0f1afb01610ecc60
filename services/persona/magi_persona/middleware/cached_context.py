"""Caching the part of a context that stays the same from one case to the next."""

import json
from contextlib import suppress
from dataclasses import replace

from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.models.material import fenced
from magi_shared.models.vocabulary import Call


class CachedContext(Middleware):
    """In a context that is a JSON object, these keys go first and are cached."""

    keys: list[str]

    async def before_model(self, run: Run, call: Call) -> Call:
        context, fields = run.request.context_text, None
        with suppress(ValueError, RecursionError):
            fields = json.loads(context)
        if call.material or not isinstance(fields, dict) or not fields.keys() & self.keys:
            return call
        lasting = {key: fields.pop(key) for key in self.keys if key in fields}
        whole, rest = fenced("context", context), _fenced(fields)
        messages = [replace(m, content=m.content.replace(whole, rest)) for m in call.messages]
        return replace(call, messages=tuple(messages), material=_fenced(lasting))


def _fenced(fields: object) -> str:
    return fenced("context", json.dumps(fields, ensure_ascii=False, indent=1))
