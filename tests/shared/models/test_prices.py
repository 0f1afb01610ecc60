import pytest

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.prices import Tokens, Traits, priced, traits


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("anthropic:claude-sonnet-5-6", 0.002 + 0.001),
        ("anthropic:claude-opus-5-6", 0.004 + 0.002),
        ("bedrock:global.anthropic.claude-sonnet-5-6", 0.003),
        ("bedrock:us.anthropic.claude-sonnet-5-6", 0.0033),
        ("openai:gpt-5", 0.00125 + 0.001),
        ("ollama:qwen3", 0),
        ("local", 0),
        ("ollama:gpt-oss:120b-cloud", None),
        ("openai:my-own-model", None),
    ],
)
def test_a_call_costs_its_list_price_or_is_unknown(name, cost):
    usage = priced(ModelSpec.parse(name), Tokens(input=1000, output=100))
    assert usage.cost_usd == pytest.approx(cost)


def test_a_known_host_has_its_own_prices():
    spec, tokens = ModelSpec.parse("openai:deepseek-chat"), Tokens(input=1000)
    assert priced(spec, tokens, "https://api.deepseek.com/v1").cost_usd > 0
    assert priced(spec, tokens, "http://127.0.0.1:1/v1").cost_usd is None


def test_counts_that_contradict_each_other_have_no_price():
    assert priced(ModelSpec.parse("openai:gpt-5"), Tokens(input=1, cache_read=9)).cost_usd is None


@pytest.mark.parametrize(
    ("name", "tier", "thinking"),
    [
        ("anthropic:claude-haiku-5-5", "low", True),
        ("anthropic:claude-sonnet-5-6", "medium", True),
        ("anthropic:claude-opus-5-6", "high", True),
        ("openai:gpt-4o-mini", "low", False),
        ("openai:my-own-model", None, False),
        ("ollama:qwen3:8b", "free", True),
        ("local", "free", False),
    ],
)
def test_traits_describe_a_model_for_a_catalogue(name, tier, thinking):
    assert traits(ModelSpec.parse(name)) == Traits(tier, thinking)
