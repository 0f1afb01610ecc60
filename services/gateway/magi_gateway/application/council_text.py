"""A council, written as the file that would make it. Pure."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from magi_shared.contract.councils import Council
from magi_shared.contract.seats import Seat

# A file is laid over a built-in council of its name, so these are said even if they are defaults.
_ALWAYS = {"description", "instructions", "rule", "on_split"}
_NEVER = {"name", "needs", "adjusted", "notify", "focus"}


def text_of(council: Council) -> str:
    used = council.model_dump(mode="json", exclude_defaults=True)
    fields = {"description": "", "seats": None} | council.model_dump(include=_ALWAYS) | used
    fields["seats"] = [_seat(council, seat, n) for n, seat in enumerate(council.seats, 1)]
    written = {key: value for key, value in fields.items() if key not in _NEVER}
    walk_tree(written)  # Text of several lines becomes a block.
    yaml, text = YAML(), io.StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 120
    yaml.dump(written, text)
    return text.getvalue()


def _seat(council: Council, seat: Seat, place: int) -> dict[str, Any] | str:
    entry = {"agent": seat.agent.lower()} | seat.model_dump(
        exclude_defaults=True, exclude={"agent"}
    )
    if seat.name == f"{seat.agent}-{place}":
        del entry["name"]
    if focus := council.focus.get(seat.name):
        entry["focus"] = focus
    return entry if len(entry) > 1 else seat.agent.lower()
