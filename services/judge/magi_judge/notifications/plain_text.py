"""A notice as a mail, or as a line and a link for any other channel. Pure."""

import textwrap
from typing import NamedTuple

from magi_judge.notifications import wording
from magi_shared.contract.notices import Notice

_INERT = str.maketrans({mark: chr(ord(mark) + 0xFEE0) for mark in "@<>&[]*_~`|\\"})
"""Chat services find mentions, links and markup even in plain text, but not in full-width signs."""


class Letter(NamedTuple):
    title: str
    body: str


def mail(notice: Notice, *, again: bool) -> Letter:
    """Others' words are quoted, line by line, so that they cannot pass for ours."""
    headline = wording.headline(notice)
    quoted = (
        f"{passage.label}:\n{textwrap.indent(passage.text, '> ', lambda _: True)}"
        for passage in wording.passages(notice)
    )
    link = f"Answer it in the console. Opening this link decides nothing:\n{notice.url}"
    subject = f"{_title(headline, again)}: {wording.one_line(notice.question, 80)}"
    # A mail program would decode "=?utf-8?…", and show something else than was asked.
    return Letter(
        subject.replace("=?", "= ?"),
        "\n\n".join([f"{headline}. {wording.terms(notice)}", link, *quoted]),
    )


def short(notice: Notice, *, again: bool) -> Letter:
    """The link comes first, since some services cut a message short."""
    pending = notice.pending
    asked = pending.summary if pending.kind == "question" else notice.question
    quoted = f"“{wording.one_line(asked, 300)}”\n{wording.terms(notice)}".translate(_INERT)
    title = _title(wording.headline(notice), again).translate(_INERT)
    return Letter(title, f"{notice.url}\n{quoted}")


def _title(headline: str, again: bool) -> str:
    return f"Still waiting: {headline}" if again else headline
