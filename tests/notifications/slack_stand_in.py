"""A loopback stand-in for Slack: two methods of its Web API, and clicks signed as it signs them."""

import asyncio
import hashlib
import hmac
import json
import time
import uuid
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from aiohttp import web
from slack_sdk.models.blocks import Block

from tests.waiting import eventually

TOKEN, SIGNING_SECRET = "xoxb-dummy-hunter2", "a dummy signing secret"
CHANNELS = {"#deploys": "C0DEPLOYS", "#refunds": "C0REFUNDS"}


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree:
        if isinstance(child, dict | list):
            yield from nodes(child)


def check(blocks):
    """The SDK's models know Slack's limits."""
    assert 0 < len(blocks) <= 50
    for block in blocks:
        assert Block.parse(block).to_dict()
    for node in nodes(blocks):
        if node.get("type") in ("text", "plain_text"):
            assert 0 < len(node["text"]) <= 3000
        if node.get("type") == "actions":
            assert len({each["action_id"] for each in node["elements"]}) == len(node["elements"])


class Message(dict):
    @property
    def words(self):
        return "\n".join(n["text"] for n in nodes(self["blocks"]) if n.get("type") == "text")

    @property
    def buttons(self):
        return {n["text"]["text"]: n for n in nodes(self["blocks"]) if n.get("type") == "button"}


def signed(body, secret=SIGNING_SECRET, age_s=0):
    timestamp = str(int(time.time() - age_s))
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), hashlib.sha256)
    return {
        "Content-Type": "application/x-www-form-urlencoded",
        "X-Slack-Request-Timestamp": timestamp,
        "X-Slack-Signature": f"v0={digest.hexdigest()}",
    }


class SlackStandIn:
    def __init__(self):
        self.messages, self.notes, self.calls = [], [], []
        self.refusals = []
        """Responses for the next calls, in place of its own."""
        self.answering = asyncio.Event()
        self.answering.set()

    async def message(self, case_id):
        def about():
            return [m for m in self.messages if m.get("blocks") and case_id in m.words]

        [found] = await eventually(about)
        return found

    def payload(self, button, member):
        click = {
            "type": "block_actions",
            "user": {"id": member, "username": "one", "team_id": "T0TEAM"},
            "trigger_id": uuid.uuid4().hex,
            "response_url": f"{self.url}/respond/{member}",
            "actions": [button | {"action_ts": str(time.time())}],
        }
        return urlencode({"payload": json.dumps(click)})

    async def call(self, request):
        method, sent = request.match_info["method"], await request.json()
        self.calls.append((method, time.monotonic()))
        await self.answering.wait()
        if self.refusals:
            return self.refusals.pop(0)
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return refusal("invalid_auth")
        if "blocks" in sent:
            check(sent["blocks"])
        if method == "chat.update":
            place = sent["channel"], sent["ts"]
            found = [m for m in self.messages if (m["channel"], m["ts"]) == place]
            if not found:
                return refusal("message_not_found")
            found[0].update(sent)
        elif (channel := CHANNELS.get(sent["channel"], sent["channel"])) in CHANNELS.values():
            sent |= {"channel": channel, "ts": f"{time.time():.6f}"}
            self.messages.append(Message(sent))
        else:
            return refusal("channel_not_found")
        return web.json_response({"ok": True, "channel": sent["channel"], "ts": sent["ts"]})

    async def respond(self, request):
        sent = await request.json()
        assert (sent["response_type"], sent["replace_original"]) == ("ephemeral", False)
        self.notes.append((request.match_info["member"], sent["blocks"][0]["text"]["text"]))
        return web.Response(text="ok")


def refusal(error, status=200, **headers):
    return web.json_response({"ok": False, "error": error}, status=status, headers=headers)


@asynccontextmanager
async def slack_stand_in():
    slack, app = SlackStandIn(), web.Application()
    app.router.add_post("/api/{method}", slack.call)
    app.router.add_post("/respond/{member}", slack.respond)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    slack.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    slack.settings = {"slack_token": TOKEN, "slack_api_url": f"{slack.url}/api/"}
    try:
        yield slack
    finally:
        await runner.cleanup()
