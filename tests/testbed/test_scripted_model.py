import asyncio
import sys
from pathlib import Path

import aiohttp
import anthropic
import openai
import pytest

from testbed.scripted_model import API_KEY, Reply, ScriptedModel
from testbed.scripted_model.trial import CLAUDE, try_call

USER = {"role": "user", "content": "Ship it?"}
TOOL_USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "t1"}]}
CLOSED = {"type": "object", "additionalProperties": False}
BUDGET = {"type": "enabled", "budget_tokens": 1024}


async def post(path, body, key=API_KEY):
    usual = {"model": "claude-sonnet-5-6", "max_tokens": 2000, "messages": [USER], "stream": True}
    headers = {"Authorization": f"Bearer {key}"}
    async with (
        ScriptedModel() as server,
        aiohttp.ClientSession(server.url, headers=headers) as session,
        session.post(path, json=usual | body) as response,
    ):
        return response.status, await response.text()


def output(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def strict(schema):
    return {"response_format": {"json_schema": {"name": "a", "strict": True, "schema": schema}}}


@pytest.mark.parametrize(
    ("body", "objection"),
    [
        ({"max_tokens": None}, "max_tokens"),
        ({"temperature": 0}, "temperature"),
        ({"messages": [USER, {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"messages": [{"role": "user", "content": " "}]}, "non-empty"),
        ({"messages": [USER, TOOL_USE, USER]}, "tool_result"),
        ({"tool_choice": {"type": "any"}}, "forced tool"),
        ({"thinking": BUDGET}, "use adaptive"),
        ({"thinking": {"type": "disabled"}}, "disabled"),
        ({"model": "claude-haiku-4-5", "thinking": {"type": "adaptive"}}, "adaptive"),
        ({"model": "claude-haiku-4-5", "thinking": BUDGET, "max_tokens": 1024}, "budget_tokens"),
        (output({"type": "object"}), "additionalProperties"),
        (output(CLOSED | {"properties": {"n": {"type": "number", "maximum": 1}}}), "maximum"),
        (output(CLOSED | {"properties": {"child": {"$ref": "#"}}}), "recursion"),
    ],
)
async def test_it_rejects_what_anthropic_rejects(body, objection):
    status, text = await post("/v1/messages", body)
    assert status == 400
    assert objection in text


@pytest.mark.parametrize(
    ("body", "objection"),
    [
        ({"model": "gpt-5"}, "max_tokens"),
        (strict({"type": "object"}), "additionalProperties"),
        (strict(CLOSED | {"properties": {"n": {"type": "number"}}}), "required"),
    ],
)
async def test_it_rejects_what_openai_rejects(body, objection):
    status, text = await post("/v1/chat/completions", body)
    assert status == 400
    assert objection in text


@pytest.mark.parametrize("path", ["/v1/messages", "/v1/chat/completions"])
async def test_it_takes_one_key(path):
    assert (await post(path, {}))[0] == 200
    assert (await post(path, {}, key="another"))[0] == 401


async def test_the_sdks_own_readers_understand_its_streams():
    async with ScriptedModel(lambda _: Reply("Go ahead.", reasoning="Hm.")) as server:
        async with (
            anthropic.AsyncAnthropic(base_url=server.url, api_key=API_KEY) as claude,
            claude.messages.stream(model="m", max_tokens=99, messages=[USER]) as stream,
        ):
            message = await stream.get_final_message()
        async with (
            openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key=API_KEY) as gpt,
            gpt.chat.completions.stream(model="m", messages=[USER]) as stream,
        ):
            completion = await stream.get_final_completion()
    thought, text = message.content
    assert (thought.thinking, text.text, message.stop_reason) == ("Hm.", "Go ahead.", "end_turn")
    assert completion.choices[0].message.content == "Go ahead."


async def test_it_runs_as_a_process_and_counts_calls():
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "testbed.scripted_model"),
        stdout=asyncio.subprocess.PIPE,
        cwd=Path(__file__).parents[2],
    )
    try:
        url = (await process.stdout.readline()).decode().strip()
        assert "MELCHIOR" in (await try_call(url, CLAUDE)).text
        async with aiohttp.ClientSession() as session, session.get(f"{url}/calls") as response:
            assert await response.json() == 1
    finally:
        process.terminate()
        await process.communicate()
