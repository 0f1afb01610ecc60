"""Replies as servers really send them, each from a bug report or a provider's documentation."""

import asyncio
import json
from dataclasses import replace

import pytest
from aiohttp import web

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.openai_compatible import OpenAICompatible
from magi_shared.models.prices import Tokens, priced
from magi_shared.models.vocabulary import Attachment, Message, ToolResult, ToolSpec
from testbed.scripted_model import API_KEY, Reply, ScriptedModel, default, vote
from testbed.scripted_model.trial import CLAUDE, OPENAI, QUESTION, VERTEX, try_call

OTHER = "openai:deepseek-chat"
PATH = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
WITH_TOOLS = replace(QUESTION, tools=(ToolSpec("read", "Read a file.", PATH),))
WITH_SCHEMA = replace(QUESTION, schema=PATH)


def sse(*events, end=b""):
    return b"".join(b"data: %s\n\n" % json.dumps(event).encode() for event in events) + end


def chat(*deltas, finish="stop", usage=None):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    last = {"choices": [{"delta": {}, "finish_reason": finish}], "usage": usage}
    return sse(*chunks, last, end=b"data: [DONE]\n\n")


def claude(*blocks):
    events = [{"type": "message_start", "message": {}}]
    for index, texts in enumerate(blocks):
        block = {"type": "text", "text": ""}
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [
            {
                "type": "content_block_delta",
                "index": index,
                "delta": {"type": "text_delta", "text": t},
            }
            for t in texts
        ]
    return sse(*events, {"type": "message_delta", "delta": {"stop_reason": "end_turn"}})


def part(arguments, **function):
    return {"tool_calls": [{"index": 0, "function": {"arguments": arguments, **function}}]}


async def answered(reply, name=OTHER, call=QUESTION, **options):
    async with ScriptedModel(lambda _: reply) as server:
        return await try_call(server.url, name, call, **options)


async def test_content_as_a_list_of_parts():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    raw = chat({"content": [thought]}, {"content": [{"type": "text", "text": "Yes."}]})
    trial = await answered(Reply(raw=raw))
    assert (trial.code, trial.reasoning, trial.text) == (None, "Hm.", "Yes.")


@pytest.mark.parametrize(
    ("name", "raw"),
    [
        (OTHER, chat({"content": "Go \ud83d"}, {}, {"content": "\ude00!"})),
        (
            OTHER,
            chat({"content": "Go A"}, {"content": "B!"})
            .replace(b" A", b" \xf0\x9f")
            .replace(b"B!", b"\x98\x80!"),
        ),
        (CLAUDE, claude(["Go \ud83d", "\ude00!"])),
    ],
)
async def test_an_emoji_split_between_chunks(name, raw):
    async def a_read_for_each_event(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in raw.split(b"\n\n"):
            await response.write(event + b"\n\n")
            await asyncio.sleep(0.01)
        return response

    server = ScriptedModel()
    server.app.router.add_post("/slowly/{rest:.*}", a_read_for_each_event)
    async with server:
        assert (await try_call(f"{server.url}/slowly", name)).text == "Go 😀!"
    assert (await answered(Reply(raw=raw), name)).text == "Go 😀!"


@pytest.mark.parametrize(
    ("parts", "paths"),
    [
        ([part('{"path": "a"}', name="read"), part('{"path": "b"}')], ["a", "b"]),
        ([part(json.dumps('{"path": "a"}'), name="read")], ["a"]),
        ([part('{"path": "\ud83d', name="read"), part('\ude00"}')], ["😀"]),
        ([part('{"path": "}', name="read"), part('{"}')], ["}{"]),
    ],
)
async def test_calls_are_told_apart_and_their_arguments_read(parts, paths):
    trial = await answered(Reply(raw=chat(*parts, finish="tool_calls")), call=WITH_TOOLS)
    assert [(c.name, c.input) for c in trial.end.calls] == [("read", {"path": p}) for p in paths]


async def test_arguments_are_decoded_only_once():
    twice = part(json.dumps(json.dumps('{"path": "a"}')), name="read")
    [call] = (await answered(Reply(raw=chat(twice)), call=WITH_TOOLS)).end.calls
    assert call.fault == "they are not a JSON object"


async def test_hidden_thinking_and_cache_writes_are_counted_and_priced():
    details = {"cached_tokens": 100, "cache_write_tokens": 800}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1500}
    raw = chat({"content": "Yes."}, usage=usage | {"prompt_tokens_details": details})
    spent = (await answered(Reply(raw=raw), OPENAI)).usage
    assert (spent.input_tokens, spent.output_tokens) == (1000, 500)
    assert spent.cost_usd == pytest.approx((100 * 2 + 100 * 0.1 + 800 * 2.5 + 500 * 10) / 1e6)


@pytest.mark.parametrize(("completion", "total"), [(12, 4193), (2048, 2148)])
async def test_running_out_of_output_is_not_a_small_window(completion, total):
    usage = {"prompt_tokens": 100, "completion_tokens": completion, "total_tokens": total}
    trial = await answered(Reply(raw=chat({"content": "{"}, finish="length", usage=usage)))
    assert trial.code == "invalid_output"


async def test_reasoning_details_go_back_whole():
    kind = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 1, "data": "abc"}
    details = [kind | {"text": "I sh"}, kind | {"text": "all."}, kind | {"signature": "s"}, sealed]
    raw = chat(*({"reasoning_details": [each]} for each in details), part("{}", name="read"))
    async with ScriptedModel(lambda _: Reply(raw=raw)) as server:
        first = (await try_call(server.url, OTHER, WITH_TOOLS)).message
        result = Message("user", "", results=(ToolResult(first.calls[0].id, "ok"),))
        later = replace(WITH_TOOLS, messages=(*QUESTION.messages, first, result))
        await try_call(server.url, OTHER, later)
    sent = server.calls[1].body["messages"][2]["reasoning_details"]
    assert sent == [kind | {"text": "I shall.", "signature": "s"}, sealed]


@pytest.mark.parametrize(
    ("field", "said", "option"),
    [
        ("response_format", "This response_format type is unavailable now", "json_schema"),
        ("stream_options", "Unknown parameter: 'stream_options'", "stream_options"),
        (None, None, "finish_reason"),
    ],
)
async def test_the_error_names_the_option_that_makes_a_server_work(field, said, option):
    def script(seen):
        if not field:
            return Reply(raw=chat({"content": "{}"}, finish=None))
        return Reply(status=400, error_message=said) if field in seen.body else default(seen)

    async with ScriptedModel(script) as server:
        failure = (await try_call(server.url, OTHER, WITH_SCHEMA)).failure
        assert f"""MAGI_MODEL_OPTIONS='{{"{OTHER}": {{"{option}": false}}}}'""" in str(failure)
        assert (await try_call(server.url, OTHER, WITH_SCHEMA, **{option: False})).code is None
    assert server.calls[-1].schema["required"] == ["path"]


async def test_a_stream_with_no_end_is_cut_whatever_the_options():
    raw = sse({"choices": [{"delta": {"content": "{}"}}]})
    assert (await answered(Reply(raw=raw), finish_reason=False)).code == "cut_stream"


@pytest.mark.parametrize(
    ("url", "api"),
    [
        (None, "responses"),
        ("https://eu.api.openai.com/v1", "responses"),
        ("https://notapi.openai.com/v1", "chat"),
        ("http://127.0.0.1:8080/v1", "chat"),
    ],
)
def test_openai_s_own_host_gets_the_responses_api(url, api):
    assert OpenAICompatible(Endpoint.find(ModelSpec.parse(OPENAI), url, API_KEY))._api == api


async def test_the_responses_api_takes_tools_reasoning_files_and_a_schema():
    def script(seen):
        return vote() if seen.results else Reply("First.", "Hm.", [("read", {"path": "a"})])

    shown = Message("user", "Go?", attachments=(Attachment("a.pdf", "", b"%PDF-1.4"),))
    call = replace(WITH_TOOLS, messages=(shown,), schema=PATH)
    async with ScriptedModel(script) as server:
        first = await try_call(server.url, OPENAI, call, api="responses")
        result = Message("user", "", results=(ToolResult(first.end.calls[0].id, "ok"),))
        for said in (first.message, replace(first.message, native=())):
            later = replace(call, messages=(shown, said, result))
            second = await try_call(server.url, OPENAI, later, api="responses")
            assert json.loads(second.text)["verdict"] == "approve"
    assert (first.reasoning, first.end.calls[0].input) == ("Hm.", {"path": "a"})
    assert second.usage.cost_usd > 0
    seen = server.calls[1]
    assert (seen.body["reasoning"], seen.body["store"]) == ({"effort": "low"}, False)
    assert seen.body["input"][1]["encrypted_content"] == "sealed"
    assert seen.files == [("application/pdf", b"%PDF-1.4")]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply("{", stop="max_tokens"), "invalid_output"),
        (Reply("{", stop="refusal"), "refusal"),
        (Reply("abcd", fault="end_early"), "cut_stream"),
        (Reply("abcd", fault="error_event"), "unavailable"),
    ],
)
async def test_a_response_that_ends_badly_is_no_answer(reply, code):
    assert (await answered(reply, OPENAI, api="responses")).code == code


async def test_a_later_gpt_behind_a_proxy_gets_tools_without_an_effort():
    assert (await answered(Reply("Yes."), OPENAI, WITH_TOOLS)).code is None


async def test_a_deployment_can_be_said_to_reason():
    async with ScriptedModel() as server:
        await try_call(server.url, "openai:prod-judge", reasons=True)
    body = server.calls[0].body
    assert (body["reasoning_effort"], body["max_completion_tokens"]) == ("low", 12_096)
    assert "max_tokens" not in body


async def test_a_key_that_needs_a_workspace(monkeypatch):
    @web.middleware
    async def require_workspace(request, handler):
        if request.headers.get("anthropic-workspace-id") == "wrkspc_1":
            return await handler(request)
        message = "This key needs the anthropic-workspace-id header"
        return web.json_response({"error": {"message": message}}, status=400)

    server = ScriptedModel()
    server.app.middlewares.append(require_workspace)
    async with server:
        assert "ANTHROPIC_WORKSPACE_ID" in str((await try_call(server.url, CLAUDE)).failure)
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
        assert (await try_call(server.url, CLAUDE)).code is None


async def test_under_a_schema_claude_s_last_block_is_the_answer():
    raw = claude(["Let me ", "think."], ['{"path":', ' "a"}'], [" "])
    assert (await answered(Reply(raw=raw), CLAUDE, WITH_SCHEMA)).text == '{"path": "a"} '
    assert (await answered(Reply(raw=raw), CLAUDE)).text.startswith("Let me think.")


@pytest.mark.parametrize(
    ("name", "status", "error", "remedy"),
    [
        (
            CLAUDE,
            429,
            {"details": {"error_code": "enforced_spend_limit_reached"}},
            "spending limit",
        ),
        (
            "openai:llama-3.3-70b",
            413,
            {"message": "Request too large for model on tokens per minute (TPM): Limit 6000"},
            '"max_tokens": 2000',
        ),
    ],
)
async def test_a_limit_that_no_wait_would_pass_is_not_retried(name, status, error, remedy):
    reply = Reply(status=status, raw=json.dumps({"error": error}).encode())
    failure = (await answered(reply, name)).failure
    assert (failure.problem.code, failure.transient, failure.throttled) == (
        "rate_limited",
        False,
        None,
    )
    assert remedy in str(failure)


async def test_the_output_that_is_asked_for_can_be_capped():
    async with ScriptedModel() as server:
        await try_call(server.url, "openai:qwen3-32b", max_tokens=2000)
    assert server.calls[0].body["max_tokens"] == 2000


async def test_older_claude_on_bedrock_is_not_sent_eager_input_streaming():
    older = "bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0"
    assert (await answered(Reply("Yes."), older, WITH_TOOLS)).code is None


async def test_claude_on_vertex(monkeypatch):
    assert "ANTHROPIC_VERTEX_PROJECT_ID" in str((await answered(vote(), VERTEX)).failure)
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "acme")
    trial = await answered(Reply(calls=[("read", {"path": "a"})]), VERTEX, WITH_TOOLS)
    assert trial.end.calls[0].input == {"path": "a"}
    spent = Tokens(trial.usage.input_tokens, trial.usage.output_tokens)
    assert trial.usage.cost_usd == priced(ModelSpec.parse(VERTEX), spent).cost_usd > 0
    assert (await answered(Reply("abcd", fault="drop", seconds=0.02), VERTEX)).code == "cut_stream"


@pytest.mark.parametrize(
    ("call", "step", "text", "calls"),
    [
        (
            WITH_TOOLS,
            {"done": False, "tool": "read", "arguments": {"path": "a"}},
            "",
            [{"path": "a"}],
        ),
        (WITH_TOOLS, {"done": True, "answer": "Done"}, "Done", []),
        (
            replace(WITH_TOOLS, schema=PATH),
            {"done": True, "answer": {"path": "b"}},
            '{"path": "b"}',
            [],
        ),
    ],
)
async def test_a_constrained_step_is_a_call_or_the_answer(call, step, text, calls):
    async with ScriptedModel(lambda _: Reply(json.dumps(step))) as server:
        trial = await try_call(server.url, OTHER, call, tool_calls="constrained")
    assert (trial.text, [each.input for each in trial.end.calls]) == (text, calls)
    [seen] = server.calls
    calling, ending = (branch["properties"] for branch in seen.schema["anyOf"])
    closed = PATH | {"additionalProperties": False}
    assert (calling["tool"], calling["arguments"], seen.tools) == ({"const": "read"}, closed, {})
    assert ending["answer"] == (closed if call.schema else {"type": "string"})
    assert '- read {"path": string}: Read a file.' in seen.system
