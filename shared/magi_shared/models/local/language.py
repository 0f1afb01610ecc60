"""Telling text that is clearly not English, the only language that the tiny model reads."""

import re
import threading
from functools import cache
from typing import Any

# A few technical words resemble some language by chance: "Upgrade nginx?" is 15 times likelier
# as Zulu than as English. A short Spanish question is 22 times likelier as Spanish or Galician.
_LIKELIER = 20
_SAMPLE = 4000
_LOADING = threading.Lock()
_NO_LANGUAGE = "zxx"
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_KANA_HAN_OR_HANGUL = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")


def is_foreign(text: str) -> bool:
    """Its first call takes a second to load."""
    text = text[:_SAMPLE]
    # The identifier goes by bytes, so English product names can outweigh a Japanese sentence.
    if len(_KANA_HAN_OR_HANGUL.findall(text)) > len(_LATIN_WORD.findall(text)):
        return True
    with _LOADING:
        identifier = _identifier()
    chances: dict[str, float] = dict(identifier.rank(text))
    return max(chances.values()) > _LIKELIER * max(chances["en"], chances[_NO_LANGUAGE])


@cache
def _identifier() -> Any:
    from py3langid import langid  # type: ignore[import-untyped]

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
