"""What a call costs at list price, from the table that ships inside genai-prices."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.contract.result import Usage
from magi_shared.models.thinking import can_think

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

CostTier = Literal["free", "low", "medium", "high"]

# genai-prices 0.4 lacks Sonnet and Opus 5.6, which list at the same prices as 5.5.
PRICED_AS_5_5 = re.compile(r"(claude-(?:sonnet|opus))-5-6\b")


@dataclass
class Tokens:
    """A call's counts so far. `input` is the total, cached tokens included."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    searches: int = 0


@dataclass(frozen=True)
class Traits:
    cost_tier: CostTier | None
    thinking: bool


def priced(spec: ModelSpec, tokens: Tokens, url: str | None = None) -> Usage:
    cost = None if tokens == Tokens() else _cost(spec, tokens, url)
    return Usage(input_tokens=tokens.input, output_tokens=tokens.output, cost_usd=cost)


def traits(spec: ModelSpec) -> Traits:
    """What a catalogue says of a model, with no call to it. The tier goes by output price."""
    per_million = _cost(spec, Tokens(output=1_000_000), None)
    tier: CostTier | None
    if per_million is None:
        tier = None
    elif per_million == 0:
        tier = "free"
    else:
        tier = "low" if per_million <= 5 else "medium" if per_million <= 15 else "high"
    return Traits(tier, can_think(spec))


def context_window(spec: ModelSpec, url: str | None = None) -> int | None:
    """In tokens, if the table knows it. That of a model on your own server is not in there."""
    found = listing(spec, url)
    return found[1].context_window if found else None


@lru_cache(maxsize=256)
def listing(spec: ModelSpec, url: str | None) -> "tuple[Provider, ModelInfo] | None":
    """The model's row in the price table. The first look-up is slow, since it loads the table."""
    if spec.provider in ("local", "ollama"):
        return None
    from genai_prices.data_snapshot import get_snapshot

    table = get_snapshot()
    seller: str = {"bedrock": "aws", "vertex": "google"}.get(spec.provider, spec.provider)
    if url and spec.provider == "openai":
        # A known host, such as OpenRouter, has its own prices. Any other is taken for a proxy.
        seller = next((p.id for p in table.providers if re.match(p.api_pattern, url)), seller)
    for model_id in (spec.id, PRICED_AS_5_5.sub(r"\1-5-5", spec.id)):
        with suppress(LookupError):
            return table.find_provider_model(model_id, None, seller, None)
    return None


def _cost(spec: ModelSpec, tokens: Tokens, url: str | None) -> float | None:
    if spec.provider == "local" or (spec.provider == "ollama" and not _in_ollama_cloud(spec, url)):
        return 0.0
    if not (found := listing(spec, url)):
        return None
    import genai_prices

    provider, model = found
    try:
        usage = genai_prices.Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            web_searches=tokens.searches,
        )
        return round(float(model.calc_price(usage, provider).total_price), 8)
    except ValueError:  # The server's counts contradict each other, which must not cost a vote.
        return None


def _in_ollama_cloud(spec: ModelSpec, url: str | None) -> bool:
    return spec.id.endswith("cloud") or "//ollama.com" in (url or "")
