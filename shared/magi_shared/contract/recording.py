"""A closed case as a file of JSON Lines: a header, and then its events as clients get them."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from pydantic_core import from_json

from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal, explain, quote
from magi_shared.contract.events import EVENT, CaseClosed, CaseOpened, Event, Pause
from magi_shared.contract.request import is_id
from magi_shared.contract.result import Result

VERSION = 1
NOTICE = "This is a replay of a recording, and no ruling on any question of yours."
MAX_RECORDING_BYTES = 128 << 20
_MAX_EVENT_BYTES = 1_040_000
"""What fits one NATS message, beside its headers."""
_NAMES = ("case_id", "seat", "to_agent", "owner", "conversation_id")
_IDS = ("approval_id", "input_id")


class Header(Frozen):
    format: Literal["magi-recording"] = "magi-recording"
    version: Annotated[int, Field(ge=1, strict=True)] = VERSION
    case_id: str
    magi: str = Field(description="The release that wrote it")


class _Line(BaseModel):
    type: str
    ts: AwareDatetime
    round: int = Field(1, ge=1, le=100)


@dataclass(frozen=True)
class Recording:
    opened: CaseOpened
    between: tuple[Event, ...]
    closed: CaseClosed
    """Its result says that it is a replay."""

    @property
    def events(self) -> tuple[Event, ...]:
        return self.opened, *self.between, self.closed

    @property
    def result(self) -> Result:
        return self.closed.data


def read_recording(text: str, name: str) -> Recording:
    """The whole of it is checked before any of it is played."""
    try:
        objects = _objects(text)
        header = _header(next(objects, None))
        events = [event for line in objects if (event := _event(*line, header.case_id))]
        return _whole(events)
    except ValueError as fault:
        raise Refusal("invalid_request", f"{name}: {fault}") from None


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(StringIO(text, newline=None), 1):
        try:
            if not (line := line.lstrip("\ufeff").strip()):
                continue
            fields = from_json(line, allow_inf_nan=False)
        except ValueError as error:
            cause = str(error).replace("line 1 ", "")
            message = f"line {number} is not JSON ({cause}). A recording has one object a line"
            raise ValueError(message) from None
        if not isinstance(fields, dict):
            raise ValueError(f"line {number} is not a JSON object. A recording has one a line")
        yield number, fields


def _header(first: tuple[int, dict[str, Any]] | None) -> Header:
    if not first:
        raise ValueError("it is empty")
    number, fields = first
    if fields.get("format") != "magi-recording":
        raise ValueError("it does not begin as a recording does. Make one with `magi record`")
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise ValueError(f"it is in format {version}, and this reads up to {VERSION}. Upgrade MAGI")
    try:
        return Header.model_validate(fields)
    except ValidationError as error:
        raise ValueError(f"line {number}: {explain(error)}") from None


def _event(number: int, fields: dict[str, Any], case_id: str) -> Event | None:
    """None for captured traffic, and for the events of a later release."""
    if "format" in fields:
        raise ValueError(f"line {number} begins a second recording. Keep each in its own file")
    try:
        _Line.model_validate(fields)
        event = EVENT.validate_python(fields)
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            return None
        raise ValueError(f"line {number}: {explain(error)}") from None
    if event.case_id != case_id:
        raise ValueError(f"line {number} is of another case, {quote(event.case_id)}")
    for word in _subject_words(event):
        if not is_id(word):
            raise ValueError(f"line {number}: {quote(word)} is not an id")
    if len(event.model_dump_json().encode()) > _MAX_EVENT_BYTES:
        raise ValueError(f"line {number} is over the limit of 1 MB for an event")
    return event


def _subject_words(event: Event) -> list[str]:
    """Those that a replay puts into subjects."""
    words = [word for name in _NAMES if (word := getattr(event, name, None)) is not None]
    tokens = [getattr(event, name).rpartition("-")[2] for name in _IDS if hasattr(event, name)]
    return words + tokens + ([event.reason] if isinstance(event, Pause) else [])


def _whole(events: list[Event]) -> Recording:
    if not events or not isinstance(opened := events[0], CaseOpened):
        raise ValueError("its first event is not `case_opened`, so its beginning is missing")
    if not any(isinstance(event, CaseClosed) for event in events):
        raise ValueError("it has no `case_closed`, so its end is missing. Record it again")
    between, closed = events[1:-1], events[-1]
    if not isinstance(closed, CaseClosed) or any(
        isinstance(event, CaseOpened | CaseClosed) for event in between
    ):
        raise ValueError("its events are out of order: a case opens first and closes last, once")
    if closed.data.case_id != closed.case_id:
        raise ValueError(f"its result is of another case, {quote(closed.data.case_id)}")
    notice = f"{NOTICE} {(closed.data.notice or '').removeprefix(NOTICE).strip()}".strip()
    marked = closed.model_copy(update={"data": closed.data.model_copy(update={"notice": notice})})
    return Recording(opened, tuple(between), marked)
