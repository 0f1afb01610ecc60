"""The prompts that go with any call, which are text files beside this one."""

from functools import cache
from importlib.resources import files


@cache
def prompt(name: str) -> str:
    return files(__package__).joinpath(f"prompts/{name}.txt").read_text("utf-8").strip()
