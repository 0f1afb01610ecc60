from contextlib import aclosing
from dataclasses import replace

import pytest
from aiohttp import web

from magi_shared.models.ollama import base_url
from magi_shared.models.vocabulary import Message
from testbed.scripted_model import Reply, ScriptedModel
from testbed.scripted_model.script import tokens
from testbed.scripted_model.trial import OLLAMA, QUESTION, model_at, try_call

WINDOW = 4096


def ollama(answer_tokens):
    """As in Ollama, the OpenAI route answers whatever the length, and only its own routes tell."""

    async def chat(request):
        body = await request.json()
        if body.get("truncate") is False and tokens(body["messages"][-1]["content"]) > WINDOW:
            error = {"error": "the input length exceeds the context length"}
            return web.json_response(error, status=400)
        return web.json_response({"done": True})

    async def running(_):
        windows = {"other:latest": 2048, "qwen3:latest": WINDOW}
        models = [{"name": name, "context_length": size} for name, size in windows.items()]
        return web.json_response({"models": models})

    server = ScriptedModel(lambda _: Reply("word" * answer_tokens))
    server.app.add_routes([web.post("/api/chat", chat), web.get("/api/ps", running)])
    return server


@pytest.mark.parametrize(
    ("input_tokens", "answer_tokens", "code", "calls"),
    [(3000, 100, None, 1), (5000, 100, "context_too_long", 0), (4000, 200, "context_too_long", 1)],
)
async def test_input_is_never_silently_cut(input_tokens, answer_tokens, code, calls):
    call = replace(QUESTION, messages=(Message("user", "word" * input_tokens),))
    async with ollama(answer_tokens) as server:
        trial = await try_call(server.url, OLLAMA, call)
    assert (trial.code, server.call_count) == (code, calls)
    assert code is None or "OLLAMA_CONTEXT_LENGTH" in str(trial.failure)


async def test_the_window_is_learnt_from_a_long_call():
    call = replace(QUESTION, messages=(Message("user", "word" * 3000),))
    async with ollama(1) as server, aclosing(model_at(server.url, OLLAMA)) as model:
        _ = [chunk async for chunk in model.stream(call)]
    assert model.window == WINDOW


async def test_a_missing_model_says_how_to_pull_it():
    async with ScriptedModel(lambda _: Reply(status=404)) as server:
        assert "ollama pull qwen3" in str((await try_call(server.url, OLLAMA)).failure)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("box", "http://box:11434"),
        ("box:8080/", "http://box:8080"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box/llm/v1/", "https://box/llm"),
    ],
)
def test_the_host_may_be_written_as_ollama_allows(host, url):
    assert base_url(host) == url
