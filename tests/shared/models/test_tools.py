import asyncio
import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from magi_shared.models import claude_answer, openai_answer
from magi_shared.models.prices import Tokens
from magi_shared.models.vocabulary import (
    Message,
    ModelFailure,
    Searched,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    ToolSpec,
)
from testbed.scripted_model import Reply, ScriptedModel, Search, Use, vote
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
both_formats = pytest.mark.parametrize("name", [CLAUDE, OPENAI])

PATH = {"type": "object", "properties": {"path": {"type": "string"}}}
WORK = replace(
    QUESTION,
    tools=(ToolSpec("read", "Read a file.", PATH),),
    thinking=Thinking(interleaved=True),
    cache=True,
)
SEARCH = replace(QUESTION, web_search=True)
VERDICT = {"type": "object", "properties": {"verdict": {"type": "string"}}}


def after(call, trial):
    """The next call of a loop, in which the second tool of each turn fails."""
    results = [ToolResult(c.id, f"read {c.input}", i == 1) for i, c in enumerate(trial.end.calls)]
    answers = [Message("user", "", results=tuple(results))] if results else []
    return replace(call, messages=(*call.messages, trial.message, *answers))


def sse(*parts, finish="stop"):
    choices = [{"delta": {"tool_calls": [part]}} for part in parts] + [{"finish_reason": finish}]
    return Reply(raw="".join(f"data: {json.dumps({'choices': [c]})}\n\n" for c in choices).encode())


async def once(name, reply, call=WORK):
    async with ScriptedModel(lambda _: reply) as server:
        return await try_call(server.url, name, call)


@every_wire
async def test_a_loop_with_thinking_between_its_calls_draws_no_objection(name):
    def script(seen):
        calls = [("read", {"path": f"é{seen.step}"}), ("read", {})] if seen.step < 4 else []
        return Reply("Done." * (not calls), f"Step {seen.step}.", calls, redacted=True)

    call = WORK
    async with ScriptedModel(script) as server:
        while (trial := await try_call(server.url, name, call)).end.calls:
            call = after(call, trial)
    seen = server.calls[-1]
    assert (server.objections, trial.text, seen.step) == ([], "Done.", 4)
    assert (seen.tools, seen.prompt) == ({"read": PATH}, "Ship it?")
    assert seen.results == [("read", "read {'path': 'é3'}", False), ("read", "read {}", True)]
    assert json.dumps(seen.body).count("Step ") == 4


@both_formats
async def test_ids_are_unique_though_the_server_omits_or_repeats_them(name):
    reply = Reply(calls=[Use("read", {}, id) for id in ("call_0", "call_0", "", "read:0")])
    call = WORK
    async with ScriptedModel(lambda _: reply) as server:
        for _ in range(3):
            call = after(call, await try_call(server.url, name, call))
    assert len({c.id for message in call.messages for c in message.calls}) == 12
    assert not server.objections


@both_formats
async def test_arguments_that_cannot_be_read_are_a_fault_that_can_be_answered(name):
    given = ["", '{"path": ', "[1]", '{"n": NaN}', '{"s": "\\ud800"}', "[" * 9000, '{"path": "a"}']
    reply = Reply(calls=[("read", arguments) for arguments in given], stop="max_tokens")
    async with ScriptedModel(lambda _: reply) as server:
        trial = await try_call(server.url, name, WORK)
        await try_call(server.url, name, after(WORK, trial))
    assert [(c.input, bool(c.fault)) for c in trial.end.calls] == [({}, False), *[({}, True)] * 6]
    assert "limit on output" in trial.end.calls[-1].fault
    assert not server.objections


@both_formats
async def test_a_stream_that_breaks_among_its_calls_gives_none(name):
    reply = Reply(calls=[("read", {"path": "a"})] * 2, gate=asyncio.Event(), fault="end_early")
    async with (
        ScriptedModel(lambda _: reply) as server,
        aclosing(model_at(server.url, name)) as model,
    ):
        answer = model.stream(WORK)
        assert await anext(answer) == Text("")
        reply.gate.set()
        with pytest.raises(ModelFailure, match="broke off"):
            _ = [chunk async for chunk in answer]


def test_a_piece_of_arguments_alone_gives_empty_text():
    claude, start = claude_answer.ClaudeAnswer(WORK, Tokens()), {"type": "tool_use", "input": {}}
    claude.read({"type": "content_block_start", "index": 0, "content_block": start})
    delta = {"type": "input_json_delta", "partial_json": "{"}
    assert claude.read({"type": "content_block_delta", "index": 0, "delta": delta}) == (Text(""),)
    chunk = {"choices": [{"delta": {"tool_calls": [part("{")]}}]}
    assert openai_answer.ChatAnswer(Tokens()).read(chunk) == [Text("")]


async def test_a_failure_with_no_words_can_be_sent_back():
    asked = Message("assistant", "", (ToolCall("a", "read", {}),))
    answered = Message("user", "", results=(ToolResult("a", "", is_error=True),))
    call = replace(WORK, messages=(*WORK.messages, asked, answered))
    assert (await once(CLAUDE, Reply("So."), call)).code is None


def part(arguments, name="read", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


@pytest.mark.parametrize(
    "parts",
    [
        [part('{"n": 1}'), part('{"n": 2}')],
        [part({"n": 1}, index=0, id="a"), part({"n": 2}, index=0, id="b")],
        [part('{"n"', index=0), part('{"n"', index=1), part(":1}", index=0), part(":2}", index=1)],
        [part('{"n"', id="a"), part(":1}", None), part('{"n"', id="a"), part(":2}", None)],
    ],
)
async def test_each_server_s_way_to_stream_two_calls_gives_two_calls(parts):
    assert [c.input for c in (await once(OPENAI, sse(*parts))).end.calls] == [{"n": 1}, {"n": 2}]


async def test_a_signature_on_an_openai_style_call_goes_back_with_it():
    signed = {"google": {"thought_signature": "c2ln"}}
    async with ScriptedModel(lambda _: sse(part("{}", extra_content=signed))) as server:
        await try_call(server.url, OPENAI, after(WORK, await try_call(server.url, OPENAI, WORK)))
    assert server.calls[1].body["messages"][2]["tool_calls"][0]["extra_content"] == signed


@pytest.mark.parametrize(("first", "then"), [(CLAUDE, OPENAI), (OPENAI, CLAUDE)])
async def test_a_history_can_move_to_another_provider(first, then):
    async with ScriptedModel(lambda _: Reply("So.", "Hm.", [("read", {})])) as server:
        call = after(WORK, await try_call(server.url, first, WORK))
        assert (await try_call(server.url, then, call)).code is None
    assert "Hm." not in json.dumps(server.calls[1].body)


@every_wire
async def test_a_schema_goes_together_with_tools(name):
    async with ScriptedModel() as server:
        trial = await try_call(server.url, name, replace(WORK, schema=VERDICT))
    assert json.loads(trial.text)["verdict"] == "approve"
    assert "read" in server.calls[0].tools
    assert ("response_format" in server.calls[0].body) == (name == OPENAI)


@both_formats
async def test_a_tool_s_schema_is_made_one_that_the_api_takes(name):
    tools = (ToolSpec("a", "", {}), ToolSpec("b", "", {"anyOf": [PATH, VERDICT]}))
    async with ScriptedModel() as server:
        await try_call(server.url, name, replace(WORK, tools=tools))
    assert list(server.calls[0].tools["b"]["properties"]) == ["path", "verdict"]


async def test_a_search_is_shown_cited_priced_and_taken_up_after_a_pause():
    urls = ["https://example.org/a_(b) c", "javascript:alert(1)"]
    replies = [
        Reply(reasoning="Hm.", searches=[Search("nats", None)], stop="pause_turn"),
        Reply("It is fast.", "So.", searches=[Search("nats", urls)]),
        Reply("Yes."),
    ]
    async with ScriptedModel(lambda seen: replies[seen.step]) as server:
        paused = await try_call(server.url, CLAUDE, SEARCH)
        trial = await try_call(server.url, CLAUDE, call := after(SEARCH, paused))
        messages = (*after(call, trial).messages, Message("user", "Sure?"))
        await try_call(server.url, CLAUDE, replace(call, messages=messages))
    (searched,) = (chunk for chunk in trial.chunks if isinstance(chunk, Searched))
    assert (paused.end.unfinished, trial.end.unfinished, server.objections) == (True, False, [])
    assert searched.call == ToolCall(searched.result.id, "web_search", {"query": "nats"})
    assert urls[0] in searched.result.content
    assert trial.text == "It is fast. ([example.org](https://example.org/a_%28b%29%20c))"
    assert [c["url"] for c in trial.end.native[-1]["citations"]] == urls
    assert 0.01 < trial.usage.cost_usd < 0.011


async def test_a_paused_answer_that_lost_its_blocks_is_no_prefill():
    call = replace(SEARCH, messages=(*SEARCH.messages, Message("assistant", "Let me look.")))
    assert (await once(CLAUDE, Reply("Yes."), call)).text == "Yes."


async def test_a_vote_after_a_search_is_only_json():
    reply = vote(searches=[Search("nats", ["https://example.org"])])
    assert (await once(CLAUDE, reply, replace(SEARCH, schema=VERDICT))).text == reply.text


@pytest.mark.parametrize("name", [BEDROCK, OPENAI, OLLAMA])
async def test_a_model_with_no_search_says_so(name):
    assert "has no web search" in str((await once(name, Reply("Yes."), SEARCH)).failure)


async def test_a_model_with_no_tools_says_so():
    trial = await once(OLLAMA, Reply(status=400, error_message="gemma does not support tools"))
    assert (trial.code, "cannot call tools" in str(trial.failure)) == ("model_error", True)


@pytest.mark.parametrize(
    ("edit", "objection"),
    [
        (lambda a, r: (a,), "without `tool_result`"),
        (lambda a, r: (Message("assistant", "So."), r), "unexpected `tool_use_id`"),
        (lambda a, r: (a, r, replace(a, native=()), r), "must be unique"),
        (lambda a, r: (a, Message("user", "Wait."), r), "must come first"),
        (lambda a, r: (Message("user", "And?"), a, r), "signature"),
        (lambda a, r: (tampered(a, thinking="Other."), r), "signature"),
        (lambda a, r: (tampered(a, signature=""), r), "signature"),
        (lambda a, r: (a, r, Message("user", "word" * 999)), "too long"),
    ],
)
async def test_the_scripted_server_objects_to_a_spoilt_history(edit, objection):
    async with ScriptedModel(lambda _: Reply("", "Hm.", [("read", {})]), window=999) as server:
        first, *rest = after(WORK, await try_call(server.url, CLAUDE, WORK)).messages
        spoilt = replace(WORK, messages=(first, *edit(*rest)))
        assert (await try_call(server.url, CLAUDE, spoilt)).failure
        assert objection in "".join(server.objections)
        if objection != "signature":
            assert (await try_call(server.url, OPENAI, spoilt)).failure
            assert len(server.objections) == 2


def tampered(message, **changes):
    return replace(message, native=(message.native[0] | changes, *message.native[1:]))
