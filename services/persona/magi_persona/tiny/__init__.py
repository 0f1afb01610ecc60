"""How a persona votes on a model that is too small to fill a ballot."""

from magi_persona.tiny.config import TinyConfig
from magi_persona.tiny.language import require_english
from magi_persona.tiny.voting import NOTICE, ONLY_YES_OR_NO, vote

__all__ = ["NOTICE", "ONLY_YES_OR_NO", "TinyConfig", "require_english", "vote"]
