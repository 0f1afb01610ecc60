"""A review in reviewdog's diagnostic format. Reviewdog posts each message as Markdown."""

from typing import Any

from magi._cli.views import review_wording as wording
from magi_gateway.export.escaping import inline, quoted
from magi_shared.contract.findings import Finding
from magi_shared.contract.result import Result

_SEVERITIES = {"low": "INFO", "medium": "WARNING", "high": "ERROR"}


def rdjson(result: Result) -> dict[str, Any]:
    final = wording.ruling(result)
    diagnostics = [_diagnostic(finding) for finding in final.findings] if final else []
    if final is None or final.verdict == "held":
        why = final.summary if final else wording.why_undecided(result)
        diagnostics.append({"message": f"No decision: {inline(why)}", "severity": "ERROR"})
    return {"source": {"name": "MAGI"}, "diagnostics": diagnostics}


def _diagnostic(finding: Finding) -> dict[str, Any]:
    lines = {"start": {"line": finding.line}, "end": {"line": finding.end_line}}
    code = wording.replacement(finding)
    title = f"{finding.severity.capitalize()}: {inline(finding.title)}"
    return {
        "message": f"{title}\n\n{quoted(finding.detail)}".strip(),
        "location": {"path": finding.path, "range": lines},
        "severity": _SEVERITIES[finding.severity],
        "code": {"value": finding.id},
        "suggestions": [] if code is None else [{"range": lines, "text": code}],
    }
