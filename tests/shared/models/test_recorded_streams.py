"""Streams from Anthropic's API, where a folder of them lies beside the checkout."""

import json
from pathlib import Path

import pytest

from testbed.scripted_model import Reply, ScriptedModel
from testbed.scripted_model.trial import CLAUDE, try_call

FOLDER = Path(__file__).resolve().parents[3].parent / "shared/data/anthropic-streams"

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason=f"no recorded streams in {FOLDER}")


async def replay(raw):
    async with ScriptedModel(lambda _: Reply(raw=raw)) as server:
        return await try_call(server.url, CLAUDE)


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


@pytest.mark.parametrize("share", [0, 0.3, 0.9])
async def test_a_recorded_stream_that_ends_early_is_never_an_answer(share):
    raw = (FOLDER / "pydantic-ai_thinking_signature.sse").read_bytes()
    assert (await replay(raw[: int(len(raw) * share)])).code == "cut_stream"
