"""Signing in as a browser does, and what a session may then do."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import AsyncExitStack

import httpx2
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from magi_gateway.auth.people import owner_of
from testbed.child import lasting_port
from testbed.sockets import socket_to
from tests.gateway.test_access import close_code, holding
from tests.sign_in.conftest import ADMIN_KEY

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sign-in")]

ME, CASES = "/api/v1/me", "/api/v1/cases"


class Browser:
    def __init__(self, magi, http):
        self.magi, self.http = magi, http

    async def begin(self, **query):
        """Where the gateway sends it."""
        return httpx2.URL((await self.http.get("/auth/sign-in", params=query)).headers["location"])

    async def answer(self, provider_url, **form):
        """Where the provider sends it back to."""
        return httpx2.URL((await self.http.post(provider_url, data=form)).headers["location"])

    async def sign_in(self, subject, **query):
        return await self.http.get(await self.answer(await self.begin(**query), sub=subject))

    @property
    def cookie(self):
        return {"Cookie": f"magi_session={self.http.cookies['magi_session']}"}

    def socket(self, gateway="gateway"):
        url = self.magi.urls[gateway]
        return socket_to(url, origin=self.magi.url, additional_headers=self.cookie)


@pytest.fixture
async def browser_at():
    async with AsyncExitStack() as stack:

        async def browser_at(magi, subject=None):
            http = httpx2.AsyncClient(
                base_url=magi.url, headers={"Origin": magi.url}, trust_env=False, verify=False
            )
            browser = Browser(magi, await stack.enter_async_context(http))
            if subject:
                await browser.sign_in(subject)
            return browser

        yield browser_at


async def follow(socket):
    await socket.send("subscribe", case_id="*")
    await socket.until("ack")


def turned_away(response):
    assert "magi_session=" not in response.headers.get("set-cookie", "")
    return httpx2.URL(response.headers["location"]).params["sign_in"]


async def test_a_person_is_their_subject_and_their_groups_give_their_scopes(
    magi, issuer, browser_at
):
    ann = await browser_at(magi)
    back = await ann.sign_in("ann", page="#/cases/abc")
    me = (await ann.http.get(ME)).json()

    assert back.headers["location"] == f"{magi.url}/#/cases/abc"
    assert "HttpOnly" in back.headers.get_list("set-cookie")[0]
    assert list(ann.http.cookies) == ["magi_session"]
    assert me["person"] == f"ann@example.com ({owner_of(issuer, 'ann')})"
    assert (me["via"], me["scopes"]) == ("session", ["ask", "approve"])
    assert me["groups"] == ["sre", "staff"]
    assert (await ann.http.get("/api/v1/sessions")).status_code == 403
    listed = await magi.http.get("/api/v1/sessions", headers=holding(ADMIN_KEY))
    assert me["owner"] in listed.text
    assert ann.http.cookies["magi_session"].partition(".")[2] not in listed.text


async def test_a_sign_in_may_begin_end_and_be_used_at_different_gateways(magi, browser_at):
    ann, other = await browser_at(magi), httpx2.URL(magi.urls["gateway-2"])
    first, second = await ann.begin(), await ann.begin()
    for tab in (first, second):
        back = await ann.answer(tab, sub="ann")
        await ann.http.get(back.copy_with(port=other.port), headers={"Origin": ""})
        assert (await ann.http.get(ME)).status_code == 200


@pytest.mark.parametrize("page", ["https://elsewhere.example/", "//elsewhere.example", "#/\r\nx"])
async def test_signing_in_ends_nowhere_but_in_the_console(magi, browser_at, page):
    back = await (await browser_at(magi)).sign_in("ann", page=page)
    assert back.headers["location"] == f"{magi.url}/"


async def test_an_answer_counts_once_and_only_in_the_browser_that_asked(magi, browser_at):
    ann, other = await browser_at(magi), await browser_at(magi)
    await other.begin()
    back = await ann.answer(await ann.begin(), sub="ann")
    kept = dict(ann.http.cookies)

    assert turned_away(await other.http.get(back)) == "stale"
    assert (await ann.http.get(back)).headers["location"] == f"{magi.url}/"
    other.http.cookies.update(kept)
    assert turned_away(await other.http.get(back)) == "provider"


async def test_the_request_has_a_challenge_and_a_token_with_another_nonce_is_refused(
    magi, browser_at
):
    ann = await browser_at(magi)
    asked = await ann.begin(afresh=True)
    [(name, value)] = ann.http.cookies.items()
    kept = json.loads(urlsafe_b64decode(value.strip('"')))
    challenge = create_s256_code_challenge(kept["attempt"]["code_verifier"])
    assert (asked.params["code_challenge"], asked.params["prompt"]) == (challenge, "login")

    back = await ann.answer(asked, sub="ann")
    kept["attempt"]["nonce"] = "another"
    changed = f"{name}={urlsafe_b64encode(json.dumps(kept).encode()).decode()}"
    assert turned_away(await ann.http.get(back, headers={"Cookie": changed})) == "provider"


async def test_those_who_cancel_or_have_no_group_here_get_no_session(magi, browser_at):
    person = await browser_at(magi)
    cancelled = await person.answer(await person.begin(), action="deny")
    assert turned_away(await person.http.get(cancelled)) == "denied"
    assert turned_away(await person.sign_in("visitor")) == "no_access"
    assert turned_away(await person.sign_in("with no groups claim")) == "no_access"


async def test_with_a_provider_nobody_is_anonymous_even_while_it_is_down(deploy, browser_at):
    magi = await deploy("gateway", oidc_issuer=f"http://127.0.0.1:{lasting_port()}")
    cookies = ({"Cookie": f"magi_session={value}"} for value in ("a.b", "a", "*.>", ". ."))
    for headers in ({}, holding("anything"), *cookies):
        assert (await magi.http.get(ME, headers=headers)).status_code == 401
    async with socket_to(magi.url) as socket:
        await socket.send("subscribe", case_id="*")
        assert await close_code(socket) == 1008
    assert turned_away(await magi.http.get("/auth/sign-in")) == "provider"


async def test_no_other_page_can_use_the_cookie_even_from_an_allowed_origin(deploy, browser_at):
    magi = await deploy("gateway", allowed_origins="*")
    ann, elsewhere = await browser_at(magi, "ann"), "http://127.0.0.1:1"

    async def status(method, path, **headers):
        sent = await magi.http.request(method, path, content="Go?", headers=ann.cookie | headers)
        return sent.status_code

    assert await status("POST", CASES, Origin=magi.url) == 202
    for headers in ({"Origin": elsewhere}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert await status("POST", CASES, **headers) == 401
        assert await status("GET", ME, **headers) == 401
        assert await status("DELETE", f"{ME}/session", **headers) == 403
    assert await status("POST", CASES) == 401
    async with socket_to(magi.url, origin=elsewhere, additional_headers=ann.cookie) as socket:
        await socket.send("subscribe", case_id="*")
        assert await close_code(socket) == 1008


async def test_signing_out_ends_that_session_on_every_gateway_and_no_other(magi, browser_at):
    laptop, phone = await browser_at(magi, "bob"), await browser_at(magi, "bob")
    cookie = laptop.cookie
    async with laptop.socket() as socket, phone.socket() as staying:
        await follow(socket)
        out = await laptop.http.delete(f"{ME}/session")
        assert (out.status_code, await close_code(socket)) == (204, 1008)
        await follow(staying)
    for url in magi.urls.values():
        assert (await magi.http.get(url + ME, headers=cookie)).status_code == 401


async def test_the_next_person_in_a_browser_ends_the_last_ones_session(magi, browser_at):
    shared = await browser_at(magi, "ann")
    async with shared.socket() as socket:
        await follow(socket)
        await shared.sign_in("bob")
        assert await close_code(socket) == 1008


async def test_an_admin_ends_all_of_a_persons_sessions(magi, browser_at, run, monkeypatch):
    laptop, phone = await browser_at(magi, "dev"), await browser_at(magi, "dev")
    monkeypatch.setenv("MAGI_URL", magi.urls["gateway-2"])
    monkeypatch.setenv("MAGI_API_KEY", ADMIN_KEY)
    async with laptop.socket() as socket:
        await follow(socket)
        assert (await laptop.http.get(ME)).json()["owner"] in (await run("sessions", "list")).out
        assert "ended: 2" in (await run("sessions", "revoke", "Dev@Example.com")).out
        assert await close_code(socket) == 1008

    assert (await phone.http.get(ME)).status_code == 401
    assert "ended: 0" in (await run("sessions", "revoke", "dev@example.com")).out
    assert "Nobody called" in (await run("sessions", "revoke", "nobody")).err
    audit = await magi.http.get("/api/v1/audit?limit=2", headers=holding(ADMIN_KEY))
    assert [entry["action"] for entry in audit.json()["entries"]] == [
        "sessions_revoked",
        "signed_in",
    ]


async def test_an_expired_session_ends_its_socket_and_is_no_bar_to_a_key(deploy, browser_at):
    magi = await deploy("gateway", session_hours=3 / 3600, bootstrap_key=ADMIN_KEY)
    ann = await browser_at(magi, "ann")
    cookie = ann.cookie
    async with ann.socket() as socket:
        await follow(socket)
        assert await close_code(socket) == 1008

    assert "has ended" in (await magi.http.get(ME, headers=cookie)).text
    async with socket_to(magi.url, origin=magi.url, additional_headers=cookie) as socket:
        await socket.send("auth", key=ADMIN_KEY)
        assert (await socket.receive())["type"] == "ack"


async def test_a_session_outlasts_a_restart_with_the_scopes_of_the_new_settings(deploy, browser_at):
    magi = await deploy("gateway")
    ann, bob = await browser_at(magi, "ann"), await browser_at(magi, "bob")
    await magi.stop()
    await magi.start("gateway", group_scopes={"staff": "ask"})

    assert (await ann.http.get(ME)).json()["scopes"] == ["ask"]
    assert (await bob.http.get(ME)).status_code == 401


@pytest.mark.parametrize("limit", [{"rate_per_minute": 1}, {"daily_usd": 0.001}])
async def test_signing_in_again_does_not_renew_a_quota(deploy, browser_at, limit):
    magi = await deploy("gateway", "gatekeeper", "persona", "judge", **limit)

    async def ask(subject):
        person = await browser_at(magi, subject)
        return (await person.http.post(f"{CASES}?wait=true", content="Go?")).status_code

    assert [await ask("ann"), await ask("ann"), await ask("bob")] == [200, 429, 200]


async def test_only_an_admin_who_is_signed_in_may_control_the_agents(magi, browser_at):
    task = {"question": "How are the agents?", "mode": "task", "agent": "system"}
    for subject, status in (("root", "completed"), ("ann", "failed")):
        person = await browser_at(magi, subject)
        result = (await person.http.post(f"{CASES}?wait=true", json=task)).json()
        assert result["status"] == status
