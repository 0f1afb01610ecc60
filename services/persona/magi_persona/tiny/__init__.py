"""How a persona votes on a model that is too small to fill a ballot."""

from magi_persona.tiny.config import Lens
from magi_persona.tiny.language import require_english
from magi_persona.tiny.voting import NOTICE, vote

__all__ = ["NOTICE", "Lens", "require_english", "vote"]
