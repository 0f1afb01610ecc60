"""Reviews as the judge would give them, for the tests of what is made of one."""

from magi_shared.contract.errors import Problem
from magi_shared.contract.findings import Finding, Review
from magi_shared.contract.result import LABELS, failed
from testbed.archive import claim, decided
from tests.cli.forges.repository import FAULT, PATH


def finding(**changes):
    fields = {
        "id": "0a1b2c3d",
        "path": PATH,
        "line": 11,
        "end_line": 11,
        "quote": FAULT,
        "severity": "high",
        "title": "Certificates are not checked",
        "detail": "With `verify` off, anyone on the path can read the traffic.",
        "suggestion": "verify = True\n",
        "seats": ["MELCHIOR-1", "BALTHASAR-2"],
    }
    return Finding(**fields | changes)


def reviewed(*findings, head="b" * 40, case="one", verdict=None, summary="In short.", **rest):
    result = decided(claim(case)).result
    verdict = verdict or ("rejected" if findings else "approved")
    review = Review(base="a" * 40, head=head, change="c", fail_on="high", files_read=1, **rest)
    ruled = {"verdict": verdict, "label": LABELS[verdict], "summary": summary}
    final = result.final.model_copy(update=ruled | {"findings": list(findings), "review": review})
    return result.model_copy(update={"final": final})


def undecided(why="The model's key was refused"):
    return failed(claim("two").result_so_far(), Problem(code="bad_key", message=why))
