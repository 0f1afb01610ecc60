import pytest

from magi._ops.doctor.examination import examine
from magi._runtime.nats_server import nats_server
from magi_persona.config.agent_files import load_agents
from magi_shared.bus import streams, subjects
from magi_shared.settings import Settings
from testbed.scripted_model import Reply, ScriptedModel, vote
from tests.waiting import eventually

AGENTS = {agent.name.lower() for agent in load_agents(None, ())}


def found(diagnosis, status):
    return {f.check: f"{f.detail} → {f.mend}" for f in diagnosis.findings if f.status == status}


@pytest.fixture
def stopped(tmp_path):
    """Settings for a machine on which nothing runs."""
    return lambda **changes: Settings(data_dir=tmp_path / "data", port=0, nats_port=0, **changes)


async def test_a_sound_deployment_has_every_model_called_where_it_runs(magi):
    magi.model.script = lambda seen: Reply(calls=[(*seen.tools, {})]) if seen.tools else vote()
    diagnosis = await examine(Settings(nats_url=magi.nats_url, url=magi.url))

    assert found(diagnosis, "fault") == {}
    assert (diagnosis.healthy, diagnosis.situation) == (True, "deployment")
    parts = {"bus", "streams", "store", "queues", "gatekeeper", "judge", "database", "gateway"}
    parts.add("councils")
    assert set(found(diagnosis, "ok")) >= parts | AGENTS
    assert {call.model for call in magi.model.calls} >= {"claude-sonnet-5-6", "gpt-5"}


async def test_a_model_that_cannot_vote_or_call_a_tool_is_found(magi):
    diagnosis = await examine(Settings(nats_url=magi.nats_url))
    assert "was asked to call a tool, and did not" in found(diagnosis, "warning")["worker"]
    assert "melchior" not in found(diagnosis, "warning")

    magi.model.script = lambda _: Reply("OK")
    diagnosis = await examine(Settings(nats_url=magi.nats_url))
    assert "no JSON object" in found(diagnosis, "fault")["melchior"]


async def test_each_fault_of_a_deployment_is_named_with_its_mend(deploy):
    magi = await deploy()
    await magi.client.ask("Ship it?")
    await magi.stop("judge", "gatekeeper", "recorder", "persona")
    await magi.start("persona", agent_names=["melchior", "balthasar", "others"])
    magi.model.script = lambda _: Reply(status=401)
    for _ in range(3):
        await magi.bus.js.publish(subjects.ASK, b"Anybody there?")
    limits = {"max_store_bytes": 100, "max_queue": 3, "nats_replicas": 3}

    async def no_pulls_linger():
        return not (await magi.bus.js.consumer_info(streams.CASES, "judge-answers")).num_waiting

    await eventually(no_pulls_linger)
    diagnosis = await examine(Settings(nats_url=magi.nats_url, **limits))

    faults = found(diagnosis, "fault")
    assert not diagnosis.healthy
    for service in ("judge", "gatekeeper"):
        assert f"magi serve {service}" in faults[service]
    assert "magi serve recorder" in faults["database"]
    assert "magi serve persona --agent casper" in faults["casper"]
    assert "ANTHROPIC_API_KEY" in faults["melchior"]
    assert "MAGI_MAX_STORE_BYTES" in faults["store"]
    assert "3 waiting in gatekeeper-asks" in faults["queues"]
    assert "--replicas 3" in faults["replicas"]


@pytest.mark.parametrize(
    ("written", "says"),
    [
        ("seats: [melchior, oracle]", "seats ORACLE, and there is no such agent"),
        ("seats: [melchior]\nrule: loudest", "line 2"),
    ],
)
async def test_a_council_that_cannot_sit_is_named(stopped, tmp_path, written, says):
    (tmp_path / "release.yaml").write_text(written)
    diagnosis = await examine(stopped(councils=tmp_path, model=f"local:{tmp_path}/none.gguf"))
    assert says in found(diagnosis, "fault")["councils"]


async def test_a_bus_that_no_service_has_used_is_left_as_it_is():
    async with nats_server(None, port=None, fsync=False) as server:
        for _ in range(2):
            faults = found(await examine(Settings(nats_url=server.url)), "fault")
            assert "Missing: ASK, AUDIT, JOBS, CASES" in faults["streams"]


async def test_a_url_that_cannot_be_used_is_a_fault_that_shows_no_secret():
    diagnosis = await examine(Settings(nats_url="nats://magi:hunter2@127.0.0.1:hunter2"))
    assert "MAGI_NATS_URL" in found(diagnosis, "fault")["bus"]
    assert "hunter2" not in diagnosis.model_dump_json()


async def test_with_only_a_gateway_it_says_what_it_could_not_check(magi):
    diagnosis = await examine(Settings(url=magi.url))
    assert set(found(diagnosis, "ok")) >= AGENTS | {"gateway"}
    assert "MAGI_NATS_URL" in found(diagnosis, "warning")["bus"]
    assert not (await examine(Settings(url=magi.model.url))).healthy


async def test_with_nothing_running_a_bad_key_shows_and_nothing_is_made(stopped, monkeypatch):
    settings = stopped(model="anthropic:claude-sonnet-5-6")
    async with ScriptedModel() as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        sound = await examine(settings)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-hunter2")
        unsound = await examine(settings)

    assert (sound.healthy, sound.situation, model.call_count) == (True, "stopped", 3)
    assert set(found(unsound, "fault")) == AGENTS
    assert "hunter2" not in unsound.model_dump_json()
    assert not settings.data_dir.exists()


async def test_the_local_model_is_never_downloaded(stopped, receiver, tmp_path, monkeypatch):
    hub = await receiver()
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    diagnosis = await examine(stopped())
    assert diagnosis.healthy
    assert "has not been downloaded" in found(diagnosis, "warning")["melchior"]
    assert not hub.posts


async def test_bad_files_and_settings_are_all_reported_at_once(stopped, tmp_path, monkeypatch):
    (tmp_path / "casper.yaml").write_text("rol: mother\n")
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "records.sqlite").write_text("not a database" * 100)
    monkeypatch.setenv("MAGI_MODLE", "local")
    diagnosis = await examine(stopped(agents=tmp_path, webhook_urls="http://127.0.0.1:1/"))

    faults = found(diagnosis, "fault")
    assert "casper.yaml, line 1" in faults["agent files"]
    assert "Delete the file" in faults["database"]
    assert "MAGI_WEBHOOK_SECRET" in faults["settings"]
    assert "MAGI_MODLE" in found(diagnosis, "warning")["settings"]
