"""What a check finds."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from pydantic import SecretStr

from magi_shared.contract.base import Frozen
from magi_shared.settings import Settings

Situation = Literal["up", "deployment", "client", "stopped"]


class Finding(Frozen):
    check: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    mend: str | None = None


class Diagnosis(Frozen):
    healthy: bool
    situation: Situation | None
    findings: list[Finding]


def ok(check: str, detail: str) -> Finding:
    return Finding(check=check, status="ok", detail=detail)


def warning(check: str, detail: str, mend: str) -> Finding:
    return Finding(check=check, status="warning", detail=detail, mend=mend)


def fault(check: str, detail: str, mend: str) -> Finding:
    return Finding(check=check, status="fault", detail=detail, mend=mend)


def without_secrets(finding: Finding, settings: Settings) -> Finding:
    """A library's error may quote what it was given."""
    detail = finding.detail
    for secret in sorted(filter(None, _secrets(settings)), key=len, reverse=True):
        detail = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "…", detail)
    return finding.model_copy(update={"detail": detail})


def _secrets(settings: Settings) -> Iterator[str]:
    for _, value in settings:
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, SecretStr):
                yield (whole := item.get_secret_value())
                if login := re.match(r"(?:\S*?://)?(?:[^:]*:)?(.*)@", whole):
                    yield from (login[1], unquote(login[1]))
