import json
import os
import ssl
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import trustme
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from magi_shared.models.sse import DONE, Events
from testbed.scripted_model import API_KEY, ScriptedModel
from testbed.scripted_model.trial import CLAUDE, OPENAI, QUESTION, try_call

both_formats = pytest.mark.parametrize("name", [CLAUDE, OPENAI])


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("ANTHROPIC_", "OPENAI_", "SSL_")):
            monkeypatch.delenv(name)


@asynccontextmanager
async def front(answer, tls=None):
    """A server that keeps its requests, and gives each the same answer."""
    requests = []

    async def handle(request):
        requests.append(request)
        return web.Response(**answer)

    runner = web.ServerRunner(web.Server(handle))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"http{'s' * bool(tls)}://127.0.0.1:{runner.addresses[0][1]}", requests
    finally:
        await runner.cleanup()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(), max_size=4), st.sampled_from(["\n", "\r\n"]), st.integers(1, 40))
def test_events_are_the_same_however_the_network_cuts_them(texts, newline, size):
    spelt = (json.dumps(text, ensure_ascii=False) for text in texts)
    stream = "".join(f': hi\n\nevent: e\ndata: {{"t":\ndata:{text}}}\n\n' for text in spelt)
    raw, events = f"{stream}data: [DONE]\n\n".replace("\n", newline).encode(), Events()
    read = [e for start in range(0, len(raw), size) for e in events.feed(raw[start : start + size])]
    assert read == [*({"t": text} for text in texts), DONE]


@both_formats
async def test_a_redirect_is_reported_and_the_key_does_not_follow_it(name):
    async with (
        front({"status": 500}) as (elsewhere, followed),
        front({"status": 307, "headers": {"Location": elsewhere}}) as (url, _),
    ):
        assert elsewhere in str((await try_call(url, name)).failure)
    assert not followed


async def test_the_proxy_variables_apply(monkeypatch):
    async with front({"status": 403}) as (proxy, requests), ScriptedModel() as server:
        monkeypatch.setenv("HTTP_PROXY", proxy)
        await try_call(server.url, CLAUDE)
        assert (len(requests), server.call_count) == (1, 0)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        await try_call(server.url, CLAUDE)
        assert (len(requests), server.call_count) == (1, 1)


async def test_a_certificate_is_checked_against_the_roots_that_are_named(monkeypatch, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with front({"status": 429}, tls) as (url, _):
        assert "CERTIFICATE_VERIFY_FAILED" in str((await try_call(url, CLAUDE)).failure)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert (await try_call(url, CLAUDE)).code == "rate_limited"


@pytest.mark.parametrize(
    ("name", "variables", "headers"),
    [
        (CLAUDE, {}, {"x-api-key": API_KEY, "anthropic-version": "2023-06-01"}),
        (CLAUDE, {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: ops"}, {"x-team": "ops"}),
        (OPENAI, {"OPENAI_PROJECT_ID": "p1"}, {"openai-project": "p1"}),
    ],
)
async def test_the_provider_s_headers_are_sent(monkeypatch, name, variables, headers):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    async with front({"status": 500}) as (url, requests):
        await try_call(url, name)
    assert {header: requests[0].headers.get(header) for header in headers} == headers


@both_formats
async def test_a_prompt_of_megabytes_arrives_whole(name):
    async with ScriptedModel() as server:
        await try_call(server.url, name, replace(QUESTION, system="word" * 500_000))
    assert len(server.calls[0].system) == 2_000_000
