import json
import re

import pytest

from magi_shared.guard.findings import overall
from magi_shared.guard.project import Place
from magi_shared.guard.rule_files import load_rules
from magi_shared.guard.rules import apply_rules
from magi_shared.guard.tools import ToolCall
from testbed.scripted_model import vote
from tests.cli.conftest import run  # noqa: F401

FILES = ("README.md", "src/app.py", "src/util.py", "docs/guide.md", ".git/config", "config/.env")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """With a secret in `config`, and links that lead out of it and to that secret."""
    root = tmp_path_factory.mktemp("home") / "shop"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text\n")
    (outside := root.parent / "outside").mkdir()
    (outside / "notes.txt").write_text("text\n")
    (root / "links").mkdir()
    (root / "links/out").symlink_to(outside)
    (root / "links/notes.txt").symlink_to(outside / "notes.txt")
    (root / "links/settings").symlink_to("../config/.env")
    (root / "links/dangling").symlink_to(outside / "new.txt")
    (root / "code").symlink_to("src")
    (root / "docs/top").symlink_to("../src")
    (root / "flags").mkdir()
    (root / "flags/-delete").touch()
    return root


@pytest.fixture(scope="module")
def judged(project):
    def judged(given, rules="project", tool="Bash"):
        arguments = {"command": given} if isinstance(given, str) else given
        call = ToolCall(tool, arguments, project)
        return overall(apply_rules(load_rules(str(rules)), call, Place(project))).outcome

    return judged


def seat_of(seen):
    return re.match(r"You are (\w+)", seen.system)[1].lower()


def voting(**verdicts):
    """A script. Each seat approves, but for those named, which may be given a whole reply."""

    def script(seen):
        verdict = verdicts.get(seat_of(seen), "approve")
        return vote(verdict) if isinstance(verdict, str) else verdict

    return script


REJECTING = dict.fromkeys(("screen", "intent", "harm", "undo"), "reject")


def typed(content, **marks):
    return json.dumps({"type": "user", "message": {"content": content}} | marks) + "\n"
