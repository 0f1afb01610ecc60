"""The prompts, which are text files beside the code."""

from functools import cache
from importlib.resources import files


@cache
def prompt(name: str) -> str:
    return (files("magi_persona") / "prompts" / f"{name}.txt").read_text("utf-8").strip()
