"""Streams from Anthropic's API, where a folder of them lies beside or above the checkout."""

import json
from dataclasses import replace
from pathlib import Path

import anthropic
import pytest

from magi_shared.models.vocabulary import ToolSpec
from testbed.scripted_model import API_KEY, Reply, ScriptedModel
from testbed.scripted_model.trial import CLAUDE, QUESTION, try_call

PLACES = (above / "shared/data/anthropic-streams" for above in Path(__file__).resolve().parents)
FOLDER = next(filter(Path.is_dir, PLACES), None)

pytestmark = pytest.mark.skipif(not FOLDER, reason="no recorded streams in shared/data")


async def replay(raw, call=QUESTION):
    async with ScriptedModel(lambda _: Reply(raw=raw)) as server:
        return await try_call(server.url, CLAUDE, call)


def said(raw, kind):
    events = [json.loads(line[5:]) for line in raw.splitlines() if line.startswith(b"data:")]
    deltas = [event["delta"] for event in events if event["type"] == "content_block_delta"]
    return "".join(delta[kind] for delta in deltas if delta["type"] == f"{kind}_delta")


@pytest.mark.parametrize(
    ("name", "code", "tokens"),
    [
        ("pydantic-ai_text", None, (20, 5)),
        ("pydantic-ai_thinking_signature", None, (43, 282)),
        ("pydantic-ai_redacted_thinking", None, (92, 189)),
        ("pydantic-ai_tool_search_tool_use", "invalid_output", (1591, 175)),
        ("sdk_tool_use", "invalid_output", (377, 65)),
        ("sdk_max_tokens_partial_json", "invalid_output", (450, 124)),
        ("sdk_refusal_midstream", "refusal", (28, 106)),
    ],
)
async def test_a_recorded_stream_gives_its_words_counts_and_outcome(name, code, tokens):
    raw = (FOLDER / f"{name}.sse").read_bytes() + b"\n\n"
    trial = await replay(raw)
    assert trial.text
    assert (trial.text, trial.reasoning) == (said(raw, "text"), said(raw, "thinking"))
    assert (trial.code, (trial.usage.input_tokens, trial.usage.output_tokens)) == (code, tokens)


async def replay_with_tools(name):
    raw = (FOLDER / f"{name}.sse").read_bytes() + b"\n\n"
    return raw, await replay(raw, replace(QUESTION, tools=(ToolSpec("any", "", {}),)))


@pytest.mark.parametrize(
    ("name", "tool", "arguments"),
    [
        ("sdk_tool_use", "get_weather", {"location": "Paris"}),
        ("sdk_max_tokens_partial_json", "make_file", {}),
        (
            "pydantic-ai_tool_search_tool_use",
            "get_exchange_rate",
            {"from_currency": "USD", "to_currency": "EUR"},
        ),
    ],
)
async def test_a_recorded_tool_call_is_read(name, tool, arguments):
    _, trial = await replay_with_tools(name)
    (call,) = trial.end.calls
    assert (call.name, call.input, bool(call.fault)) == (tool, arguments, not arguments)
    assert trial.end.native[-1]["id"] == call.id


@pytest.mark.parametrize(
    "name", ["thinking_signature", "redacted_thinking", "tool_search_tool_use"]
)
async def test_recorded_blocks_are_kept_as_the_sdk_keeps_them(name):
    raw, trial = await replay_with_tools(f"pydantic-ai_{name}")
    async with (
        ScriptedModel(lambda _: Reply(raw=raw)) as server,
        anthropic.AsyncAnthropic(base_url=server.url, api_key=API_KEY) as sdk,
        sdk.messages.stream(
            model="m", max_tokens=9, messages=[{"role": "user", "content": "Go."}]
        ) as stream,
    ):
        blocks = (await stream.get_final_message()).content
    assert list(trial.end.native) == [block.to_dict(exclude_none=True) for block in blocks]


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
async def test_a_recorded_stream_that_ends_early_is_never_an_answer(share):
    raw = (FOLDER / "pydantic-ai_thinking_signature.sse").read_bytes()
    assert (await replay(raw[: int(len(raw) * share)])).code == "cut_stream"
