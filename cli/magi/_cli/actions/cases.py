"""What `magi cases` and `magi rebuild` ask of a gateway."""

import codecs
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from magi._cli.session.connect import connect
from magi._cli.views.terminal import err, harmless, plain
from magi._connection import MagiError
from magi_shared.contract.dates import moment
from magi_shared.contract.errors import Refusal, explain, quote
from magi_shared.contract.history import MOST_PER_PAGE, Export, Listed, Listing, Page, Progress
from magi_shared.contract.request import is_id
from magi_shared.settings import Settings

Params = dict[str, Any]
Write = Callable[[bytes], object]

_RECORDER = ["recorder"]
_FLAGS = {"q": "search", "conversation_id": "conversation"}


def path_of(case_id: str) -> str:
    if not is_id(case_id.strip()):
        raise Refusal("invalid_request", f"{quote(case_id)} is not a case id")
    return f"cases/{case_id.strip()}"


def filters_from(**typed: Any) -> Params:
    """Checked before anything is started. A date means the day where the user is."""
    for name in ("since", "until"):
        try:
            typed[name] = typed[name] and moment(typed[name], end=name == "until", zone=None)
        except ValueError as error:
            raise Refusal("invalid_request", f"--{name}: {error}") from None
    try:
        return Listing(**typed).model_dump(mode="json", exclude_defaults=True)
    except ValidationError as error:
        raise _by_flag(error) from None


def format_from(typed: str | None, output: Path | None) -> str:
    suffix = output.suffix.lstrip(".") if output else ""
    try:
        return Export.model_validate({"format": typed or suffix or "json"}).format
    except ValidationError as error:
        raise _by_flag(error) from None


def _by_flag(error: ValidationError) -> Refusal:
    fault = error.errors()[0]
    if not fault["loc"]:
        return Refusal("invalid_request", explain(error))
    name, message = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
    return Refusal("invalid_request", f"--{_FLAGS.get(name, name)}: {message}")


async def listed(settings: Settings, filters: Params, limit: int) -> Page:
    cases: list[Listed] = []
    async with connect(settings, _RECORDER) as gateway:
        while True:
            params = filters | {"limit": min(limit - len(cases), MOST_PER_PAGE)}
            response = await gateway.api.request("GET", "cases", params=params)
            page = Page.model_validate_json(response.content)
            cases += page.cases
            if len(cases) >= limit or not page.next_cursor:
                return Page(cases=cases, next_cursor=page.next_cursor)
            filters = filters | {"cursor": page.next_cursor}


async def export(settings: Settings, path: str, params: Params, write: Write) -> None:
    async with connect(settings, _RECORDER) as gateway:
        async for piece in gateway.api.download(path, params=params):
            write(piece)


@contextmanager
def destination(output: Path | None) -> Iterator[Write]:
    """A file is replaced only by an export that came whole."""
    if output and output.exists() and not output.is_file():
        with output.open("wb") as pipe:
            yield pipe.write
    elif output and str(output) != "-":
        if not output.parent.is_dir():
            raise Refusal("invalid_request", f"--output: there is no folder {output.parent}")
        unfinished = output.with_name(f".{output.name}.part")
        try:
            with unfinished.open("wb") as file:
                yield file.write
            unfinished.replace(output)
        finally:
            unfinished.unlink(missing_ok=True)
    elif sys.stdout.isatty():
        decoder = codecs.getincrementaldecoder("utf-8-sig")()
        yield lambda piece: sys.stdout.write(harmless(decoder.decode(piece)))
    else:
        yield sys.stdout.buffer.write


async def delete(settings: Settings, path: str) -> None:
    async with connect(settings, _RECORDER) as gateway:
        await gateway.api.request("DELETE", path, repeatable=False)
        # A listing waits for the recorder, which would else be stopped before it had heard.
        try:
            if gateway.own:
                await gateway.api.request("GET", "cases", params={"limit": 1})
        except MagiError as error:
            err.print(plain(f"{error}. The case will leave the database once that is back."))


async def rebuild(settings: Settings) -> int:
    """Gives the number of cases."""
    async with connect(settings, _RECORDER) as gateway:
        method = "POST"
        with err.status("Rebuilding") as status:
            while True:
                # The recorder takes its time over an answer while it is behind.
                response = await gateway.api.request(method, "rebuild")
                progress, method = Progress.model_validate_json(response.content), "GET"
                if progress.caught_up:
                    return progress.cases
                status.update(f"Rebuilding: {progress.cases:,} cases so far")
