"""Printing a review in the format asked for, and how the terminal shows one."""

import json
from collections.abc import Iterator
from typing import Literal, assert_never

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from magi._cli.views import review_wording as wording
from magi._cli.views.review_markdown import summary
from magi._cli.views.review_rdjson import rdjson
from magi._cli.views.review_sarif import sarif
from magi._cli.views.terminal import one_line, out, plain, print_json, print_utf8
from magi._cli.views.vote_view import ending
from magi_shared.contract.findings import Finding, Review
from magi_shared.contract.result import Result

ReviewFormat = Literal["text", "json", "markdown", "sarif", "rdjson"]

_COLOURS = {"low": "cyan", "medium": "yellow", "high": "red"}
_MOST_PATHS = 20


def show_review(result: Result, format: ReviewFormat) -> None:
    match format:
        case "text":
            _show_text(result)
        case "json":
            print_json(result.model_dump_json())
        case "markdown":
            print_utf8(summary(result))
        case "sarif":
            print_json(json.dumps(sarif(result), ensure_ascii=False))
        case "rdjson":
            print_json(json.dumps(rdjson(result), ensure_ascii=False))
        case _:
            assert_never(format)


def _show_text(result: Result) -> None:
    if (final := wording.ruling(result)) and final.review:
        for finding in final.findings:
            # Unwrapped, so that an editor can follow the path.
            out.print(_heading(finding), soft_wrap=True)
            for part in _body(finding):
                out.print(Padding(part, (0, 0, 0, 4), expand=False))
            out.print()
        for line in _remarks(final.review):
            out.print(line, soft_wrap=True)
    out.print(ending(result))


def _heading(finding: Finding) -> Text:
    return Text.assemble(
        plain(f"{one_line(wording.place(finding), 1000)}: ", "bold"),
        (f"{finding.severity}: ", f"bold {_COLOURS[finding.severity]}"),
        plain(one_line(finding.title, 300), "bold"),
    )


def _body(finding: Finding) -> Iterator[RenderableType]:
    yield _code("- " if finding.old_line is not None else "│ ", finding.quote, "dim")
    yield plain(finding.detail.strip())
    if finding.suggestion:
        yield _code("+ ", finding.suggestion, "green")
    yield plain(f"{finding.id} · {wording.provenance(finding)}", "dim")


def _code(sign: str, code: str, style: str) -> Text:
    return plain("\n".join(sign + line for line in code.strip("\r\n").split("\n")), style)


def _remarks(review: Review) -> Iterator[Text]:
    for finding in (*review.fixed, *review.dismissed):
        told = f"{finding.state.capitalize()}: {wording.place(finding)}: {finding.title}"
        yield plain(one_line(told, 300), "green" if finding.state == "fixed" else "dim")
    if review.unconfirmed:
        lone = wording.counted(len(review.unconfirmed), "finding")
        yield Text(f"{lone} had no second voice. --format markdown shows those too.", "dim")
    for files in review.left_out:
        told = one_line(wording.left_out(files, _MOST_PATHS), 4000)
        yield plain(told, "yellow" if files.holds else "dim")
    yield plain(wording.scope(review), "dim")
