"""Keeps other languages from a model that reads only English, but would vote on anything."""

from magi_shared.models.local.language import is_foreign
from magi_shared.models.vocabulary import ModelFailure


def require_english(text: str) -> None:
    """Refuse text that is clearly in another language. Code, numbers and jargon pass."""
    if is_foreign(text):
        raise ModelFailure(
            "unsupported_language",
            "The tiny local model can judge only English. Ask in English, or use a multilingual "
            "model: set ANTHROPIC_API_KEY, or pass --model ollama:qwen3:8b.",
        )
