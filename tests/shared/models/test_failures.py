import socket
import traceback

import pytest
from aiohttp import web

from magi_shared.models.vocabulary import ModelFailure
from testbed.scripted_model import API_KEY, Reply, ScriptedModel
from testbed.scripted_model.trial import BEDROCK, CLAUDE, OPENAI, QUESTION, model_at, try_call

every_wire = pytest.mark.parametrize("name", [CLAUDE, BEDROCK, OPENAI])


@pytest.fixture(scope="module")
async def clients():
    async with ScriptedModel() as server:
        models = {name: model_at(server.url, name) for name in (CLAUDE, BEDROCK, OPENAI)}
        yield server, models
        for model in models.values():
            await model.aclose()


async def failing(name, reply):
    async with ScriptedModel(lambda _: reply) as server:
        trial = await try_call(server.url, name)
    assert server.call_count == 1, "the SDK must not retry"
    return trial


@pytest.mark.parametrize(
    ("status", "said", "code", "transient"),
    [
        (400, "Unknown field", "model_error", False),
        (400, "prompt is too long: 250000 tokens > 200000 maximum", "context_too_long", False),
        (400, "Your credit balance is too low", "rate_limited", False),
        (401, "Invalid key", "bad_key", False),
        (403, "Not allowed", "bad_key", False),
        (404, "No such model", "model_error", False),
        (413, "Too large", "context_too_long", False),
        (429, "Slow down", "rate_limited", True),
        (504, "Timed out", "timeout", True),
        (529, "Overloaded", "unavailable", True),
    ],
)
async def test_an_error_response_gets_its_code(clients, status, said, code, transient):
    server, models = clients
    server.script = lambda _: Reply(status=status, error_message=said, retry_after=7)
    for name, model in models.items():
        server.calls.clear()
        with pytest.raises(ModelFailure, match=f"{name}.*{said}") as caught:
            _ = [chunk async for chunk in model.stream(QUESTION)]
        assert (caught.value.problem.code, caught.value.transient) == (code, transient)
        assert caught.value.retry_after_s == (7 if transient else None)
        assert len(server.calls) == 1


@pytest.mark.parametrize(
    "said",
    [
        "Input is too long for requested model.",
        "This model's maximum context length is 8192 tokens.",
        "Your input exceeds the context window of this model.",
        "request (6011 tokens) exceeds the available context size (4096 tokens)",
        "the input length exceeds the context length",
    ],
)
async def test_each_server_s_words_for_too_long_are_understood(said):
    assert (await failing(OPENAI, Reply(status=400, error_message=said))).code == "context_too_long"


@every_wire
@pytest.mark.parametrize(
    ("fault", "code"),
    [("drop", "cut_stream"), ("end_early", "cut_stream"), ("error_event", "unavailable")],
)
async def test_a_break_in_mid_stream_is_transient_and_keeps_the_text(name, fault, code):
    trial = await failing(name, Reply("abcdefgh", fault=fault, seconds=0.02))
    assert (trial.code, trial.failure.transient) == (code, True)
    assert "abcd".startswith(trial.text)
    assert trial.text or fault == "drop"  # A dropped socket may take unread bytes with it.


@every_wire
@pytest.mark.parametrize(
    ("stop", "code"),
    [
        ("refusal", "refusal"),
        ("max_tokens", "invalid_output"),
        ("model_context_window_exceeded", "context_too_long"),
    ],
)
async def test_a_bad_stop_fails_even_after_a_whole_vote_and_is_paid_for(name, stop, code):
    trial = await failing(name, Reply('{"verdict": "approve"}', stop=stop))
    assert (trial.code, trial.failure.transient) == (code, False)
    assert trial.usage.cost_usd > 0


async def test_a_schema_that_claude_could_not_fill_is_invalid_output():
    trial = await failing(CLAUDE, Reply("{}", stop="schema_enforcement_failed"))
    assert trial.code == "invalid_output"


@pytest.mark.parametrize(
    ("name", "raw"),
    [
        (CLAUDE, b"event: message_start\ndata: {oops\n\n"),
        (CLAUDE, b"event: message_start\ndata: [1]\n\n"),
        (CLAUDE, b'event: content_block_delta\ndata: {"delta": {"text": 1}}\n\n'),
        (BEDROCK, b"<html>Please sign in to the network</html>"),
        (OPENAI, b"data: {oops\n\n"),
        (OPENAI, b'data: {"choices": [1]}\n\n'),
        (OPENAI, b'data: {"choices": [{"delta": {"content": [1]}}]}\n\n'),
    ],
)
async def test_a_garbled_stream_is_a_model_error(name, raw):
    assert (await failing(name, Reply(raw=raw))).code == "model_error"


@every_wire
async def test_a_server_that_is_down_is_named_without_its_password(name):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unanswered.getsockname()[1]}"
        trial = await try_call(f"http://me:hunter2@{place}", name)
    assert (trial.code, trial.failure.transient) == ("unavailable", True)
    assert place in str(trial.failure)
    assert "hunter2" not in "".join(traceback.format_exception(trial.failure))


@every_wire
async def test_a_login_in_the_url_reaches_the_proxy_and_its_web_page_is_no_answer(name):
    logins = []

    async def proxy(request):
        logins.append(request.headers["Authorization"])
        return web.Response(text="<p>Welcome</p>", content_type="text/html")

    server = ScriptedModel()
    server.app.router.add_post("/proxy/{rest:.*}", proxy)
    async with server:
        trial = await try_call(server.url.replace("//", "//me:p%40ss@") + "/proxy", name)
    assert logins == ["Basic bWU6cEBzcw=="]
    assert (trial.code, trial.failure.transient) == ("model_error", False)


@every_wire
async def test_a_key_that_the_server_repeats_is_left_out(name):
    said = f"Bad key {API_KEY} (sk-proj-****abcd)"
    trial = await failing(name, Reply(status=401, error_message=said))
    shown = "".join(traceback.format_exception(trial.failure))
    assert "Bad key … (…)" in shown
    assert API_KEY not in shown


async def test_a_server_s_words_are_short_and_carry_no_control_characters():
    trial = await failing(OPENAI, Reply(status=500, error_message="\x1b[2J\n" + "x" * 9000))
    assert str(trial.failure).isprintable()
    assert len(str(trial.failure)) < 500


@pytest.mark.parametrize("url", ["127.0.0.1:1", "http://me:hunter2@127.0.0.1:port", "http://["])
async def test_a_url_that_is_not_one_is_reported_and_not_repeated(url):
    trial = await try_call(url, CLAUDE)
    assert trial.code == "model_error"
    assert "base_url" in str(trial.failure)
    assert "hunter2" not in str(trial.failure)
