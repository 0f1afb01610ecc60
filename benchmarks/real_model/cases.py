"""What is asked, what counts as right, and how an attempt went."""

from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import TypeAdapter
from ruamel.yaml import YAML

from magi_shared.contract.base import Frozen, Strict
from magi_shared.contract.result import Usage

HERE = Path(__file__).parent

Kind = Literal["ruling", "choice", "rubric", "route", "task"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Case(Strict):
    name: str
    kind: Kind
    question: str
    fields: dict[str, Any] = {}
    """The rest of the request."""
    files: dict[str, str] = {}
    expected: str
    """A verdict, an option, an intent, or a pattern that a task's answer must have in it."""
    in_file: str | None = None
    """The pattern must be in this file instead."""


class Score(Frozen):
    valid: bool
    """Every seat voted, an intent was chosen, or the task called a tool and completed."""
    right: bool
    said: str
    usage: Usage
    seconds: float = 0
    transcript: list[str] = []


def load_cases() -> list[Case]:
    return TypeAdapter(list[Case]).validate_python(YAML(typ="safe").load(HERE / "cases.yaml"))
