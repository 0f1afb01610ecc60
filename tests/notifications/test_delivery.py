"""Reminders, restarts, channels that are dead or missing, and the `waiting` webhook."""

import json

import pytest
from prometheus_client import generate_latest
from standardwebhooks import Webhook
from structlog.testing import capture_logs

from magi._ops.doctor import notifications as doctor
from magi._ops.doctor.examination import examine
from magi_judge.notifications import setup, telling
from magi_judge.notifications.setup import channel_names
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import Waiting
from magi_shared.contract.pending import Pending
from magi_shared.domain.case_state import Claim
from magi_shared.settings import Settings
from tests.approvals.test_approvals import start
from tests.notifications.conftest import CONSOLE, FILES, SERVICES, SPLIT
from tests.notifications.slack_stand_in import TOKEN, slack_stand_in
from tests.operations.receiver import SECRET
from tests.waiting import eventually

UNASKED = {"owner": "ann", "conversation_id": "a", "request_sha256": "", "request": None}


def channel(name, hook):
    return f"{name}={hook.url.replace('http', 'json')}/hunter2"


def letters(hook):
    return [json.loads(post.body) for post in hook.posts]


async def all_acknowledged(magi, queues="notify"):
    return not any(n for name, n in (await magi.bus.log.backlogs()).items() if queues in name)


@pytest.mark.slow
async def test_reminders_come_until_it_is_settled(deploy, receiver, stack, monkeypatch):
    monkeypatch.setattr(telling, "SHORTEST_REMINDER_S", 0)
    pager, slack = await receiver(), await stack.enter_async_context(slack_stand_in())
    settings = slack.settings | {"notify_channels": channel("PAGER", pager)}
    magi = await deploy(*SERVICES, **FILES, **settings)
    case = await magi.client.ask(SPLIT, council="nagging")
    await pager.until(3)
    await eventually(lambda: len(slack.messages) >= 3)

    first, *later = letters(pager)
    assert first["title"] == "The council nagging is split"
    assert first["message"].startswith(f"{CONSOLE}/#/cases/{case.case_id}\n")
    assert {each["title"] for each in later} == {"Still waiting: The council nagging is split"}
    message, *replies = slack.messages
    assert {reply["thread_ts"] for reply in replies} == {message["ts"]}

    await magi.client.rule(case.case_id, "approve", "Fine")
    await eventually(lambda: all_acknowledged(magi))


async def test_a_missing_or_dead_channel_is_reported_and_holds_up_and_loses_nothing(
    deploy, receiver, stack
):
    pager, dead = await receiver(), await receiver()
    slack = await stack.enter_async_context(slack_stand_in())
    dead.statuses = [None]
    channels = {"notify_channels": [channel("dead", dead), channel("pager", pager)]}

    async def findings():
        return {f.detail: f.status for f in await doctor.check_running(magi.bus)}

    with capture_logs() as logs:
        magi = await deploy(*SERVICES, **FILES, **channels)
        case = await magi.client.ask(SPLIT, council="everywhere")
        await dead.until(1)
        await pager.until(1)
        await eventually(lambda: [log for log in logs if log["event"] == "channel not set up"])
        missing = "slack is not set up, so nobody is told for a case that waits, deploy, "
        assert [s for d, s in (await findings()).items() if d.startswith(missing)] == ["fault"]

        await magi.stop("judge")
        dead.statuses = [500] * 50
        await magi.start(
            "judge", **slack.settings | {"slack_token": "xoxb-hunter2-wrong"} | channels
        )

        async def both_fail():
            return {
                "1 not delivered to slack: invalid_auth",
                "1 not delivered to channel-dead: refused, or out of reach",
            } <= set(await findings())

        await eventually(both_fail)
        await magi.stop("judge")
        dead.statuses = []
        await magi.start("judge", "judge-2", **slack.settings, **channels)
        await slack.message(case.case_id)
        await eventually(lambda: all_acknowledged(magi))

    assert (len(pager.posts), len(slack.messages)) == (1, 1)
    assert not [detail for detail in await findings() if "not delivered" in detail]
    unheard = next(log for log in logs if log["event"] == "channel not set up")
    assert (unheard["channel"], unheard["mend"]) == ("slack", "Give the judge MAGI_SLACK_TOKEN")
    assert "hunter2" not in json.dumps(logs) + generate_latest().decode()

    await magi.stop("judge", "judge-2")
    await magi.client.rule(case.case_id, "approve", "Fine")
    await magi.start("judge", **slack.settings)
    await eventually(lambda: "Approved by local." in slack.messages[0].words)


async def test_waiting_is_sent_as_a_webhook_only_when_asked_for(deploy, receiver):
    hook = await receiver()
    magi = await deploy(*SERVICES, **FILES, webhook_urls=hook.url, webhook_secret=SECRET)
    earlier = await magi.client.ask(SPLIT, on_split="human")
    await magi.client.rule(earlier.case_id, "approve", "Fine")
    await hook.until(1)
    await magi.stop("judge")
    await magi.start("judge", webhook_events="Waiting, case_closed")

    ruling = await magi.client.ask(SPLIT, on_split="human")
    calls = [("write_off", {"order": "A-1"})]
    task = await start(magi, calls, agent="cashier", votes={"CASPER": "reject"})
    await magi.client.cancel(ruling.case_id)

    def sent():
        events = [Webhook(SECRET).verify(post.body, post.headers) for post in hook.posts]
        ours = (earlier.case_id, ruling.case_id, task.case_id)
        return {(e["case_id"], e["type"], e.get("reason")) for e in events if e["case_id"] in ours}

    await eventually(lambda: len(sent()) >= 4)
    assert sent() == {
        (earlier.case_id, "case_closed", None),
        (ruling.case_id, "waiting", "split"),
        (ruling.case_id, "case_closed", None),
        (task.case_id, "waiting", "approval"),
    }
    ids = {post.headers["webhook-id"] for post in hook.posts}
    assert len(ids) == len({post.body for post in hook.posts})


async def test_a_clients_tool_is_no_webhook_unless_a_person_is_waited_for_too(deploy, receiver):
    hook = await receiver()
    on = {"webhook_urls": hook.url, "webhook_secret": SECRET, "webhook_events": "waiting"}
    magi = await deploy("judge", **on)
    for case_id, kinds in (("alone", ["browser"]), ("both", ["browser", "approval"])):
        about = {"case_id": case_id, "url": CONSOLE}
        ids = [f"{case_id}-{kind}" for kind in kinds]
        await magi.bus.cases.append_state(Claim(case_id=case_id, **UNASKED))
        for id, kind in zip(ids, kinds, strict=True):
            pending = Pending(**about, id=id, kind=kind, owner="ann", summary="", tool_use_id=id)
            await magi.bus.pending.post(pending)
        await magi.bus.cases.append_once(Waiting(**about, seat="A", reason="browser", ids=ids))
    await hook.until(1)
    await eventually(lambda: all_acknowledged(magi, "webhook"))
    assert hook.case_ids == ["both"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"slack_token": "hunter2"}, "must be a bot token"),
        ({"mail_url": "smtp://ann:hunter2@127.0.0.1"}, "must begin with mailtos://"),
        ({"mail_url": "mailto://ann:hunter2@127.0.0.1?from=@"}, "MAGI_MAIL_URL is not a URL"),
        ({"notify_channels": "json://127.0.0.1/?token=hunter2"}, "Channel 1 .* NAME=URL"),
        ({"notify_channels": "a=nothing://hunter2"}, "Channel 1 .* is not a URL"),
        ({"notify_channels": "a=json://127.0.0.1 A=json://127.0.0.1/hunter2"}, "earlier one"),
    ],
)
def test_settings_that_could_never_work_are_refused_unquoted(settings, cause, caplog):
    with pytest.raises(Refusal, match=cause) as refused:
        channel_names(Settings(**settings))
    assert "hunter2" not in str(refused.value) + caplog.text


@pytest.mark.parametrize("settings", [{"slack_token": TOKEN}, {"mail_url": "mailto://127.0.0.1"}])
def test_without_the_extra_the_message_names_it(settings, monkeypatch):
    monkeypatch.setattr(setup, "find_spec", lambda _: None)
    with pytest.raises(Refusal, match=r"magi-council\[notify\]"):
        channel_names(Settings(**settings))


async def test_a_judge_that_could_give_no_link_does_not_start(deploy):
    with pytest.raises(Refusal, match="MAGI_PUBLIC_URL"):
        await deploy("judge", notify_channels="pager=json://127.0.0.1:1")


@pytest.mark.parametrize("users", ["ann=U012AB3CD!", "U012AB3CD", "U012AB3CD=ann,u012ab3cd=bob"])
def test_the_doctor_refuses_members_that_cannot_be_read(users):
    [finding] = doctor.check_here(Settings(slack_users=users), [])
    assert (finding.status, "MAGI_SLACK_USERS" in finding.detail) == ("fault", True)


async def test_with_nothing_running_the_doctor_reads_the_files(tmp_path, monkeypatch):
    async def no_model_is_called(*_):
        return []

    monkeypatch.setattr("magi._ops.doctor.agents.check_here", no_model_is_called)
    here = {"data_dir": tmp_path, "port": 0, "nats_port": 0}
    diagnosis = await examine(Settings(**FILES, **here, mail_url="mailto://127.0.0.1?from=a@b.org"))
    mends = {f.mend: f.detail for f in diagnosis.findings if f.check == "notifications"}
    assert not diagnosis.healthy
    assert "CASHIER" in mends.pop("Give the judge MAGI_SLACK_TOKEN")
    assert set(mends) == {
        f"Add {name}=URL to the judge's MAGI_NOTIFY_CHANNELS" for name in ("pager", "dead")
    }
