"""A review as SARIF 2.1.0, which code scanning services and editors read."""

import re
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from magi._cli.views import review_wording as wording
from magi_gateway.export.escaping import inline, quoted
from magi_shared.contract.findings import Finding
from magi_shared.contract.result import Result

Json = dict[str, Any]

_LEVELS = {"low": "note", "medium": "warning", "high": "error"}
_RULES = {
    "finding": "A fault that two of the council's seats agree on",
    "secret": "A secret that the change adds",
}


def sarif(result: Result) -> Json:
    final = wording.ruling(result)
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    run: Json = {
        "tool": {"driver": {"name": "MAGI", "version": version("magi-council"), "rules": rules}},
        "invocations": [_invocation(result)],
        "properties": {"caseId": result.case_id, "verdict": final and final.verdict},
    }
    # An empty list would say that nothing is wrong, and a service would close its alerts.
    if final:
        run["results"] = [_result(finding) for finding in final.findings]
    return {"version": "2.1.0", "runs": [run]}


def _invocation(result: Result) -> Json:
    final = wording.ruling(result)
    whole = final is not None and final.verdict != "held"
    notes = [] if whole else [("error", final.summary if final else wording.why_undecided(result))]
    for files in final.review.left_out if final and final.review else ():
        notes.append(("error" if files.holds else "note", wording.left_out(files, 50)))
    if result.notice:
        notes.append(("warning", result.notice))
    return {
        "executionSuccessful": whole,
        "toolExecutionNotifications": [
            {"level": level, "message": {"text": _text(text)}} for level, text in notes
        ],
    }


def _result(finding: Finding) -> Json:
    file = {"uri": quote(finding.path), "uriBaseId": "%SRCROOT%"}
    lines = {"startLine": finding.line, "endLine": finding.end_line}
    entry: Json = {
        "ruleId": "finding" if finding.seats else "secret",
        "level": _LEVELS[finding.severity],
        "message": {
            "text": _text(f"{finding.title}\n\n{finding.detail}"),
            "markdown": _literal(f"{inline(finding.title)}\n\n{quoted(finding.detail)}"),
        },
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": lines}}],
        "partialFingerprints": {"magiFinding/v1": finding.id},
        "properties": {"seats": finding.seats, "confirmedBy": finding.confirmed_by},
    }
    if (code := wording.replacement(finding)) is not None:
        # A region of lines stops short of its last line end, which a deletion must take too.
        region = lines if code else {**lines, "endLine": finding.end_line + 1, "endColumn": 1}
        edit = {"deletedRegion": region, "insertedContent": {"text": code}}
        entry["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": [edit]}]}]
    return entry


def _text(text: str) -> str:
    """Even SARIF's plain text has links, in square brackets."""
    return _literal(re.sub(r"[\\\[\]]", r"\\\g<0>", text))


def _literal(message: str) -> str:
    """Single braces would be a placeholder."""
    return re.sub("[{}]", r"\g<0>\g<0>", message)
