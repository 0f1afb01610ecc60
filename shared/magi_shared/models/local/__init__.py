"""Models that run on this machine, on llama.cpp."""

from magi_shared.models.local.model import LocalModel

__all__ = ["LocalModel"]
