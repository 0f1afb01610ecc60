"""A model server for tests and benchmarks. It says what a script tells it to, on loopback."""

from testbed.scripted_model.rate_limit import RateLimit
from testbed.scripted_model.script import (
    Reply,
    Result,
    Search,
    Seen,
    Use,
    default,
    scripted_verdict,
    vote,
)
from testbed.scripted_model.server import API_KEY, ScriptedModel

__all__ = [
    "API_KEY",
    "RateLimit",
    "Reply",
    "Result",
    "ScriptedModel",
    "Search",
    "Seen",
    "Use",
    "default",
    "scripted_verdict",
    "vote",
]
