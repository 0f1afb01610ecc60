import json
from datetime import timedelta

import pytest
from prometheus_client import generate_latest
from standardwebhooks import Webhook
from structlog.testing import capture_logs

from magi_judge.webhooks import addresses
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.settings import Settings
from tests.operations.receiver import SECRET
from tests.waiting import eventually


async def test_each_case_from_now_on_is_sent_signed_and_a_restart_loses_none(deploy, receiver):
    hook, magi = await receiver(), await deploy()
    on = {"webhook_urls": f"{hook.url}/hook", "webhook_secret": SECRET}
    await magi.client.ask("Before webhooks were on?")
    await magi.stop("judge")
    await magi.start("judge", "judge-2", **on)

    *_, closed = [event async for event in magi.client.stream("出荷しますか?")]
    await hook.until(1)
    sent = Webhook(SECRET).verify(hook.posts[0].body, hook.posts[0].headers)
    assert (sent["type"], sent["seq"], sent["data"]) == ("case_closed", closed.seq, closed.data)

    await magi.stop("judge", "judge-2")
    stale = closed.result.model_copy(update={"case_id": "stale"})
    await magi.bus.cases.append_once(
        CaseClosed(case_id="stale", data=stale, ts=now() - timedelta(days=2))
    )
    await magi.bus.cases.append_once(CaseClosed(case_id="meanwhile", data=closed.result))
    await magi.start("judge", **on)
    last = await magi.client.ask("And now?")
    await eventually(lambda: {"meanwhile", last.case_id} <= set(hook.case_ids))
    assert set(hook.case_ids) == {closed.case_id, "meanwhile", last.case_id}


async def test_a_failing_address_is_retried_and_holds_up_nobody(deploy, receiver):
    flaky, dead, well = await receiver(), await receiver(), await receiver()
    flaky.statuses, dead.statuses = [307], [None]
    urls = [f"{hook.url}/hook?token=hunter2" for hook in (dead, flaky, well)]
    with capture_logs() as logs:
        magi = await deploy(webhook_urls=urls, webhook_secret=SECRET)
        result = await magi.client.ask("Ship it?")
        await dead.until(1)
        await well.until(1)
        await flaky.until(2)

    assert result.approved
    assert [post.path for post in flaky.posts] == ["/hook", "/hook"]
    assert len({post.headers["webhook-id"] for post in flaky.posts + well.posts}) == 1
    assert Webhook(SECRET).verify(flaky.posts[1].body, flaky.posts[1].headers)
    assert [log["fault"] for log in logs if log["event"] == "webhook failed"][:1] == ["HTTP 307"]
    assert "hunter2" not in json.dumps(logs) + generate_latest().decode()


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("http://127.0.0.1:1/hunter2", None, "needs MAGI_WEBHOOK_SECRET"),
        ("http://127.0.0.1:1/", "whsec_hunter2", "24 bytes or more"),
        ("http://127.0.0.1:1/", "hunter2 is a pass phrase, and it is not base64!", "base64"),
        ("127.0.0.1/hunter2", SECRET, "Address 1"),
        ("http://127.0.0.1:1/ ftp://127.0.0.1/hunter2", SECRET, "Address 2"),
        ("http://127.0.0.1:hunter2/", SECRET, "Address 1"),
    ],
)
def test_settings_that_could_never_work_are_refused_without_being_quoted(url, secret, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        addresses(Settings(webhook_urls=url, webhook_secret=secret))
    assert "hunter2" not in str(refused.value)


async def test_a_judge_with_no_secret_does_not_start(deploy):
    with pytest.raises(Refusal, match="MAGI_WEBHOOK_SECRET"):
        await deploy("judge", webhook_urls="http://127.0.0.1:1/")
