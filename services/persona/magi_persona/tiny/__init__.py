"""How a persona votes on a model that is too small to fill a ballot."""

from magi_persona.tiny.config import TinyConfig
from magi_persona.tiny.language import require_english
from magi_persona.tiny.voting import NOTICE, vote

__all__ = ["NOTICE", "TinyConfig", "require_english", "vote"]
