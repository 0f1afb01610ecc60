"""The built-in rules, which are data: see `routine.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def routine() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
