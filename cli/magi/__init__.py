"""MAGI's Python client. The names in `__all__` are the whole public Python surface."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from magi._blocking import BlockingClient
    from magi._client import Client, Event
    from magi._connection import MagiError
    from magi_shared.contract.result import Result

__all__ = ["BlockingClient", "Client", "Event", "MagiError", "Result"]

_HOMES = {
    "BlockingClient": "magi._blocking",
    "Client": "magi._client",
    "Event": "magi._client",
    "MagiError": "magi._connection",
    "Result": "magi_shared.contract.result",
}


def __getattr__(name: str) -> object:
    # Lazy, because the `magi` command lives in this package and must start quickly.
    if name not in _HOMES:
        raise AttributeError(f"module 'magi' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
