"""YAML files, such as agents and councils. A mistake is reported with its line."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from magi_shared.contract.errors import Refusal, explain
from magi_shared.decoding import Undecodable, decode

M = TypeVar("M", bound=BaseModel)

_MAX_BYTES = 256 * 1024
_MAX_DEPTH = 20
_MAX_VALUES = 20_000
_FALSE_SPACE = re.compile("(^ *-?|:)[\u00a0\u3000]", re.M)


def read_folder(folder: Path, kind: type[M], built_in: Mapping[str, M]) -> dict[str, M]:
    """By upper-case name. A file with a built-in name holds only the keys that differ."""
    files = [
        path
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.lower() in (".yaml", ".yml") and path.is_file()
    ]
    if not files:
        raise Refusal("invalid_request", f"{folder} is not a folder with .yaml files in it")
    found: dict[str, M] = {}
    for path in files:
        written = _parse(path)
        fields = {"name": path.stem} | {str(key).lower(): value for key, value in written.items()}
        name = str(fields["name"]).strip().upper()
        base = built_in.get(name)
        kept = {key: getattr(base, key) for key in base.model_fields_set} if base else {}
        read = _checked(kind, kept | fields, path, written)
        if found.setdefault(name, read) is not read:
            raise Refusal("invalid_request", f"{path}: another file defines {name} too")
    return found


def read_file(path: Path, kind: type[M], **given: object) -> M:
    """`given` takes the place of the file's own keys."""
    written = _parse(path)
    return _checked(kind, {str(k).lower(): v for k, v in written.items()} | given, path, written)


def _checked(kind: type[M], fields: dict[str, Any], path: Path, written: Any) -> M:
    try:
        return kind.model_validate(fields, context={"folder": path.parent})
    except ValidationError as error:
        line = _line(written, error.errors()[0]["loc"])
        raise Refusal("invalid_request", f"{path}{line}: {explain(error)}") from None


def _line(node: Any, place: tuple[int | str, ...]) -> str:
    """Of the deepest part of `place` that the file has."""
    line = ""
    for part in place:
        marks = getattr(getattr(node, "lc", None), "data", None) or {}
        key = next((key for key in marks if str(key).lower() == str(part).lower()), None)
        if key is None:
            break
        line, node = f", line {marks[key][0] + 1}", node[key]
    return line


def _is_too_big(written: object) -> bool:
    """Aliases let a small file stand for a huge one."""
    unseen = [written]
    for _ in range(_MAX_VALUES):
        if not unseen:
            return False
        node = unseen.pop()
        unseen += (
            node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        )
    return True


def _hint(text: str) -> str:
    """Pasted text may have spaces that look like any other, and that YAML takes for letters."""
    if not (found := _FALSE_SPACE.search(text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    return f". Line {line} has a no-break or full-width space. Type a plain one in its place"


def _parse(path: Path) -> Any:
    if path.stat().st_size > _MAX_BYTES:
        raise Refusal("too_large", f"{path} is over the limit of 256 KiB")
    yaml = YAML()
    yaml.max_depth = _MAX_DEPTH
    try:
        written = yaml.load(text := decode(path.read_bytes()))
    except Undecodable as fault:
        raise Refusal("invalid_request", f"{path}: {fault}") from None
    except MaxDepthExceededError:
        raise Refusal("invalid_request", f"{path} is nested too deeply") from None
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Refusal("invalid_request", f"{path}{line}: {error.problem}{_hint(text)}") from None
    except YAMLError as error:
        raise Refusal("invalid_request", f"{path} must be saved as UTF-8: {error}") from None
    if not isinstance(written, dict) or not written:
        raise Refusal("invalid_request", f"{path} must hold `key: value` lines")
    if _is_too_big(written):
        raise Refusal("too_large", f"{path} holds over {_MAX_VALUES:,} values")
    return written
