"""One `magi up` in a process of its own, and what an operator sees of it."""

import asyncio
import hashlib
import json
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from magi import Client
from magi._cli.commands.backup import save_to
from magi_shared.settings import Settings
from testbed.processes import MAGI, environment, magi_up
from testbed.scripted_model import API_KEY, ScriptedModel
from tests.operations.receiver import receiving

pytestmark = pytest.mark.slow

QUESTION = "Shall we buy the lighthouse?"
CASES = ("one", "two")


async def command(*arguments, **env):
    return await asyncio.to_thread(
        subprocess.run,
        [*MAGI, *map(str, arguments)],
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=100,
    )


@pytest.fixture(scope="module")
async def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    data, file = folder / "data", folder / "magi.backup"
    async with ScriptedModel() as model, receiving() as collector:
        env = model.env | {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "NO_PROXY": "127.0.0.1"}
        running = ExitStack()
        up = await asyncio.to_thread(running.enter_context, magi_up(data, env=env))
        try:
            async with Client(up.url) as client:
                for case_id in CASES:
                    await client.ask(QUESTION, case_id=case_id)
            doctor, backup = await asyncio.gather(
                command("doctor", "--json", "--data-dir", data),
                command("backup", file, "--data-dir", data),
            )
        finally:
            await asyncio.to_thread(running.close)
    return SimpleNamespace(
        folder=folder, log=up.log.read_text(), posts=collector.posts, doctor=doctor, backup=backup
    )


def test_each_case_is_one_trace_across_the_services(run):
    traces = defaultdict(list)
    for post in run.posts:
        assert post.path == "/v1/traces"
        assert QUESTION.encode() not in post.body
        for sent in ExportTraceServiceRequest.FromString(post.body).resource_spans:
            about = {pair.key: pair.value.string_value for pair in sent.resource.attributes}
            for span in sent.scope_spans[0].spans:
                traces[span.trace_id].append((about["service.name"], span))

    assert set(traces) == {hashlib.sha256(case_id.encode()).digest()[:16] for case_id in CASES}
    for spans in traces.values():
        [root] = [span for _, span in spans if not span.parent_span_id]
        assert root.name == "case"
        assert {span.parent_span_id for _, span in spans} == {b"", root.span_id}
        assert {service for service, _ in spans} == {
            "magi-gatekeeper",
            "magi-persona",
            "magi-judge",
        }
        assert {"persona-MELCHIOR", "persona-CASPER"} < {span.name for _, span in spans}


def test_logs_are_json_with_the_case_id_and_without_the_question(run):
    lines = [json.loads(line) for line in run.log.splitlines()]
    for case_id in CASES:
        services = {line["service"] for line in lines if line.get("case_id") == case_id}
        assert services >= {"gateway", "gatekeeper", "persona", "judge"}
    assert "lighthouse" not in run.log
    assert API_KEY not in run.log


def test_the_doctor_finds_it_by_its_folder(run):
    diagnosis = json.loads(run.doctor.stdout)
    assert [finding for finding in diagnosis["findings"] if finding["status"] == "fault"] == []
    assert (run.doctor.returncode, diagnosis["situation"]) == (0, "up")


async def test_it_is_backed_up_while_it_runs_and_after_it_has_stopped(run):
    assert run.backup.returncode == 0, run.backup.stderr
    restored, invalid = await asyncio.gather(
        command("restore", run.folder / "magi.backup", "--data-dir", run.folder / "new"),
        command("doctor", "--data-dir", run.folder / "new", MAGI_MAX_QUEUE="many"),
    )
    assert restored.returncode == 0, restored.stderr
    assert (invalid.returncode, "MAGI_MAX_QUEUE" in invalid.stdout) == (4, True)
    old, new = [
        await save_to(run.folder / "again", Settings(data_dir=run.folder / name))
        for name in ("data", "new")
    ]
    assert old.last_seq == new.last_seq > 0
