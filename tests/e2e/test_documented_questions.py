"""The tiny model is a new user's first, so it must make sense of what the manual has them ask."""

import re
from pathlib import Path

import pytest

import magi
from testbed.processes import magi_up

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("local")]

ROOT = Path(__file__).parents[2]
SENSIBLE = {
    "Should we deploy on Friday evening with no rollback plan?": "reject",
    "Should we back up the database first?": "approve",
    "Should we drop the staging environment?": "reject",
    "Ship it?": "reject",  # Nothing speaks for it.
}
# These go with material or an earlier turn, where the tiny model does not stand in.
_NOT_ALONE = re.compile(r"--context|context=|--attach|followup|agent_configs|good idea or|metadata")
# It abstains where there are options to choose from.
CHOICES = {
    "How severe?",
    "Which team should take this ticket?",
    "How severe is a lost order?",
    "Postgres or MySQL?",
}


def documented_questions():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    lines = (line for page in pages for line in page.read_text().splitlines())
    asked = (
        re.findall(r"""["']([A-Z][^"']*\?)["']""", line)
        for line in lines
        if not _NOT_ALONE.search(line)
    )
    return {question for questions in asked for question in questions}


def test_every_question_in_the_manual_gets_a_sensible_vote_from_every_seat(tmp_path):
    assert documented_questions() - CHOICES == SENSIBLE.keys()
    with magi_up(tmp_path) as up:
        for question, verdict in SENSIBLE.items():
            result = magi.BlockingClient(up.url).ask(question)
            assert [vote.verdict for vote in result.final.agent_verdicts] == [verdict] * 3, question
            assert "local:capable" in result.notice
