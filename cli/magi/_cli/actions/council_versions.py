"""What `magi councils show`, `put`, `history` and `rollback` do."""

from pathlib import Path
from typing import Any

from magi._cli import inputs
from magi._cli.actions.policies import council_path
from magi._cli.session.connect import connect
from magi._cli.session.signals import run_async
from magi._cli.views.terminal import one_line, out, table, tell
from magi_shared.contract.council_versions import FILE, MOST_CHARS, CouncilHistory
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings

_MOST_BYTES = 4 * MOST_CHARS


def read_text(path: Path) -> str:
    text = inputs.read_text(path, _MOST_BYTES).replace("\r\n", "\n")
    if not 0 < len(text) <= MOST_CHARS:
        raise Refusal("invalid_request", f"{path} is empty, or is over the limit of 128 KiB")
    return text


def history_of(settings: Settings, council: str) -> CouncilHistory:
    return _call(settings, "GET", f"{council_path(council)}/versions")


def change(settings: Settings, council: str, route: str, body: dict[str, Any]) -> None:
    # Repeated, a rollback would go back twice.
    path, repeatable = f"{council_path(council)}/{route}", route != "rollback"
    now = _call(settings, "POST", path, json=body, repeatable=repeatable)
    out.print(_standing(now), soft_wrap=True, markup=False)
    if now.has_policy:
        tell(
            "If that changed a prompt, a model or the rule, the council's policy is void, and its "
            f"rulings wait for a person. Run: magi calibrate --council {now.name} --ask-again"
        )


def text_of(history: CouncilHistory, version: int | None) -> str:
    texts = {each.number: each.text for each in history.versions} | {FILE: history.file_text}
    if not (text := history.text if version is None else texts.get(version)):
        raise Refusal("not_found", f"The council {history.name} has no such version")
    return text


def show_history(history: CouncilHistory) -> None:
    rows = [
        (str(v.number), f"{v.created.astimezone():%F %R}", v.by, one_line(v.note or ""))
        for v in history.versions
    ]
    if rows:
        out.print(table(("Version", "Made", "By", "Note"), rows), "")
    out.print(_standing(history), soft_wrap=True, markup=False)


def _standing(history: CouncilHistory) -> str:
    if history.in_force == FILE:
        gone = f"No file defines {history.name}, so there is now no such council."
        return f"The gatekeeper's file for {history.name} is in force." if history.text else gone
    unused = f" Its file has changed since. To use that: magi councils rollback {history.name} 0"
    return (
        f"Version {history.in_force} of {history.name} is in force." + unused * history.file_changed
    )


def _call(settings: Settings, method: str, path: str, **options: Any) -> CouncilHistory:
    async def once() -> bytes:
        # It is the gatekeeper that knows the files, and can read one.
        async with connect(settings, ["gatekeeper"]) as gateway:
            return (await gateway.api.request(method, path, **options)).content

    return CouncilHistory.model_validate_json(run_async(once()))
