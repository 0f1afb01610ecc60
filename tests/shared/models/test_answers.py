import asyncio
import json
import subprocess
import sys
from contextlib import aclosing
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import KeepAlive, Message, Text, Thinking
from testbed.scripted_model import Reply, ScriptedModel
from testbed.scripted_model.anthropic_wire import Anthropic
from testbed.scripted_model.trial import (
    BEDROCK,
    CLAUDE,
    OLLAMA,
    OPENAI,
    QUESTION,
    model_at,
    try_call,
)

every_wire = pytest.mark.parametrize("name", [CLAUDE, BEDROCK, OPENAI, OLLAMA])


class Risk(BaseModel):
    name: str = Field("", max_length=20)


class Ballot(BaseModel):
    verdict: Literal["approve", "reject"]
    confidence: float = Field(ge=0, le=1)
    risks: list[Risk] | None = None


def sse(*chunks):
    return Reply(raw="".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode())


@every_wire
async def test_a_conversation_goes_out_and_text_reasoning_and_usage_come_back(name):
    reply = Reply("承認します。 Go ahead.", reasoning="Let me think.")
    turns = [("user", "Ship?"), ("assistant", "No."), ("user", "Why?")]
    call = replace(QUESTION, messages=tuple(Message(*turn) for turn in turns))
    async with ScriptedModel(lambda _: reply) as server:
        trial = await try_call(server.url, name, call)
    (seen,) = server.calls
    assert (seen.model, seen.system, seen.messages) == (name.partition(":")[2], call.system, turns)
    assert (trial.code, trial.text, trial.reasoning) == (None, reply.text, reply.reasoning)
    assert trial.usage.input_tokens == seen.input_tokens
    assert trial.usage.output_tokens == reply.output_tokens
    assert trial.usage.cost_usd is not None


@every_wire
async def test_a_schema_is_sent_in_a_form_that_the_api_accepts(name):
    schema = Ballot.model_json_schema()
    async with ScriptedModel() as server:
        trial = await try_call(server.url, name, replace(QUESTION, schema=schema))
    assert Ballot.model_validate_json(trial.text).verdict == "approve"
    sent = server.calls[0].schema["properties"]
    assert list(sent) == ["verdict", "confidence", "risks"]
    assert sent["verdict"]["enum"] == ["approve", "reject"]
    assert schema == Ballot.model_json_schema()


@every_wire
async def test_text_arrives_as_it_is_written_and_leaving_ends_the_call(name):
    async with (
        ScriptedModel(lambda _: Reply("ab", gate=asyncio.Event())) as server,
        aclosing(model_at(server.url, name)) as model,
    ):
        async with aclosing(model.stream(QUESTION)) as chunks:
            while await anext(chunks) != Text("a"):
                pass
            assert not server.idle.is_set()
        await asyncio.wait_for(server.idle.wait(), 10)


async def test_a_busy_client_takes_larger_pieces_and_loses_nothing():
    words = " ".join(map(str, range(200)))

    async def pieces():
        chunks = [chunk async for chunk in model.stream(QUESTION)]
        return [chunk.content for chunk in chunks if isinstance(chunk, Text) and chunk.content]

    async with (
        ScriptedModel(lambda _: Reply(words, seconds=1, deltas=100)) as server,
        aclosing(model_at(server.url, CLAUDE)) as model,
    ):
        answers = await asyncio.gather(*(pieces() for _ in range(50)))
    assert {"".join(answer) for answer in answers} == {words}
    assert sum(map(len, answers)) < 50 * 50


ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize(
    ("name", "budget", "thinking", "effort"),
    [
        (CLAUDE, None, ADAPTIVE, "low"),
        (CLAUDE, 1024, ADAPTIVE, "low"),
        (CLAUDE, 4000, ADAPTIVE, "medium"),
        (BEDROCK, 16_000, ADAPTIVE, "high"),
        ("anthropic:claude-opus-4-7", None, None, None),
        ("anthropic:claude-opus-4-7", 4000, ADAPTIVE, "medium"),
        ("anthropic:claude-haiku-4-5-20251001", None, None, None),
        ("anthropic:claude-haiku-4-5", 10, {"type": "enabled", "budget_tokens": 1024}, None),
        ("anthropic:claude-haiku-4-5", 9000, {"type": "enabled", "budget_tokens": 9000}, None),
        ("anthropic:a-gateway-alias", None, None, None),
    ],
)
async def test_claude_gets_the_nearest_thinking_that_it_accepts(name, budget, thinking, effort):
    call = replace(QUESTION, thinking=budget and Thinking(budget_tokens=budget))
    async with ScriptedModel() as server:
        assert (await try_call(server.url, name, call)).code is None
    body = server.calls[0].body
    assert (body.get("thinking"), body.get("output_config", {}).get("effort")) == (thinking, effort)
    assert body["max_tokens"] >= call.max_tokens + (budget or 0)


async def test_interleaving_on_an_older_claude_asks_for_the_beta():
    call = replace(QUESTION, thinking=Thinking(interleaved=True))
    async with ScriptedModel() as server:
        await try_call(server.url, "bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0", call)
    assert server.calls[0].body["anthropic_beta"] == ["interleaved-thinking-2025-05-14"]


@pytest.mark.parametrize(("name", "effort"), [(OPENAI, "medium"), ("openai:llama-3.3", None)])
async def test_only_openai_reasoning_models_are_sent_an_effort(name, effort):
    async with ScriptedModel() as server:
        await try_call(server.url, name, replace(QUESTION, thinking=Thinking()))
    assert server.calls[0].body.get("reasoning_effort") == effort


async def test_hidden_thinking_is_told_from_a_mere_ping():
    wire = Anthropic("", {})
    block = {"type": "thinking", "thinking": ""}
    hidden = wire.event("content_block_start", index=0, content_block=block) + wire.event(
        "content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": ""}
    )
    async with ScriptedModel(lambda _: Reply(raw=wire.event("ping") * 5 + hidden)) as server:
        assert (await try_call(server.url, CLAUDE)).chunks == [Text(""), Usage()]
        server.script = lambda _: Reply(raw=wire.event("ping") * 5)
        assert (await try_call(server.url, CLAUDE)).chunks == [KeepAlive(), Usage()]


async def test_cached_input_is_counted_and_priced_as_such():
    wire = Anthropic("", {})
    usage = {
        "input_tokens": 1000,
        "cache_read_input_tokens": 10_000,
        "cache_creation_input_tokens": 2000,
    }
    raw = wire.event("message_start", message={"usage": usage}) + wire.event(
        "message_delta",
        delta={"stop_reason": "end_turn"},
        usage={"input_tokens": None, "output_tokens": 100},
    )
    async with ScriptedModel(lambda _: Reply(raw=raw)) as server:
        trial = await try_call(server.url, CLAUDE)
    cost = 0.002 + 0.001 + 0.005 + 0.001
    assert trial.usage == Usage(input_tokens=13_000, output_tokens=100, cost_usd=round(cost, 8))


@pytest.mark.parametrize(
    ("name", "window"),
    [(CLAUDE, 1_000_000), ("anthropic:claude-haiku-4-5", 200_000), ("openai:my-own", None)],
)
async def test_a_prepared_model_knows_its_window_if_the_table_does(name, window):
    async with aclosing(model_at("http://127.0.0.1:1", name)) as model:
        await model.prepare()
    assert model.window == window


async def test_a_server_may_say_reasoning_and_report_no_usage():
    reply = sse(
        {"choices": []},
        {"choices": [{"delta": {"reasoning": "Hm.", "content": None}}]},
        {"choices": [{"delta": {"content": "Yes."}, "finish_reason": "stop"}]},
    )
    async with ScriptedModel(lambda _: reply) as server:
        trial = await try_call(server.url, OPENAI)
    assert (trial.code, trial.reasoning, trial.text, trial.usage) == (None, "Hm.", "Yes.", Usage())


async def test_a_refusal_in_place_of_content_is_quoted():
    reply = sse({"choices": [{"delta": {"refusal": "I can't help."}, "finish_reason": "stop"}]})
    async with ScriptedModel(lambda _: reply) as server:
        trial = await try_call(server.url, OPENAI)
    assert (trial.code, trial.text) == ("refusal", "")
    assert "I can't help." in str(trial.failure)


def test_opening_a_model_imports_nothing_slow():
    program = (
        "import sys\n"
        "from magi_shared.models.providers import open_model\n"
        "from magi_shared.models.endpoint import Endpoint, ModelSpec\n"
        "for name in ('anthropic:x', 'bedrock:x', 'openai:x', 'ollama:x'):\n"
        "    spec, url = ModelSpec.parse(name), 'http://127.0.0.1:1'\n"
        "    open_model(Endpoint.find(spec, url, 'dummy'))\n"
        "print({'aiohttp', 'anthropic', 'genai_prices'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
