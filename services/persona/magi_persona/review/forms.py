"""What a model fills in to review a part, or to check other seats' findings.

In each, the reasons come before the verdict, so that the verdict can follow from them.
"""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from magi_shared.contract.base import AnyCase
from magi_shared.contract.findings import Finding, Severity

_MOST_FINDINGS, _MOST_PATHS_LISTED = 8, 30


class Fault(BaseModel):
    path: str
    quote: str
    line: int
    end_line: int
    detail: str
    title: str
    severity: Annotated[Severity, AnyCase]
    # Asked for a "suggestion", a small model gives advice.
    fixed_code: str | None = None

    def finding(self, seat: str) -> Finding:
        """Cut to a size at which every seat's findings fit one result."""
        return Finding(
            path=self.path[:1000],
            line=self.line,
            end_line=self.end_line,
            quote=self.quote[:2000],
            severity=self.severity,
            title=" ".join(self.title.split())[:150],
            detail=self.detail.strip()[:1500],
            suggestion=self.fixed_code if len(self.fixed_code or "") <= 2000 else None,
            seats=[seat],
        )


class Reading(BaseModel):
    analysis: str = ""
    # A small model that is not held to a number repeats itself until it is cut off.
    findings: list[Fault] = Field(json_schema_extra={"maxItems": _MOST_FINDINGS})


class Answer(BaseModel):
    claim: int
    reason: str
    holds: bool = Field(strict=True)


class Checking(BaseModel):
    checks: list[Answer]


def reading_schema(paths: Sequence[str]) -> dict[str, object]:
    """A small model puts anything in `path`, unless it is held to those that it was shown."""
    schema = Reading.model_json_schema() | {"required": list(Reading.model_fields)}
    if len(paths) <= _MOST_PATHS_LISTED:
        schema["$defs"]["Fault"]["properties"]["path"]["enum"] = list(paths)
    return schema


def checking_schema(claims: int) -> dict[str, object]:
    schema = Checking.model_json_schema()
    schema["properties"]["checks"] |= {"minItems": claims, "maxItems": claims}
    return schema
