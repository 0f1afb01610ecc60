"""A data folder after a power cut, and a person who presses Ctrl-C twice."""

import asyncio
import json
import os
import signal
from asyncio.subprocess import PIPE

import psutil
import pytest

from magi import Client
from magi._runtime import spool
from magi._runtime.stack import stack
from magi_shared.settings import Settings
from magi_shared.stores import case_transfer
from testbed.deployment import MODEL
from testbed.processes import MAGI, environment
from testbed.scripted_model import vote
from tests.waiting import eventually


async def decide_ten(magi, monkeypatch, folder, services):
    for name, value in magi.model.env.items():
        monkeypatch.setenv(name, value)
    settings = Settings(data_dir=folder, port=0, model=MODEL)
    async with (
        stack(settings, ["gatekeeper", "persona", "judge", *services], lasting=False) as running,
        Client(running.server.url, api_key=running.server.key) as client,
    ):
        for number in range(10):
            await client.ask("Ship it?", case_id=f"case-{number}")


async def command(folder, *arguments):
    env = environment({"MAGI_DATA_DIR": str(folder)})
    process = await asyncio.create_subprocess_exec(
        *MAGI, *arguments, env=env, stdout=PIPE, stderr=PIPE
    )
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


@pytest.mark.slow
@pytest.mark.parametrize(("services", "has_index"), [(["recorder"], True), ([], False)])
async def test_a_log_that_lost_its_tail_lists_the_survivors_and_names_the_lost(
    magi, monkeypatch, tmp_path, services, has_index
):
    await decide_ten(magi, monkeypatch, tmp_path, services)
    [block] = tmp_path.glob("jetstream/*/streams/CASES/msgs/*.blk")
    os.truncate(block, block.read_bytes().index(b"magi.record.case-7.claim"))
    if not has_index:
        block.with_name("index.db").unlink()

    code, out, err = await command(tmp_path, "cases", "list", "--json")
    listed = sorted(case["case_id"] for case in json.loads(out)["cases"])
    assert (code, listed) == (0, [f"case-{number}" for number in range(7)])
    assert "lost 3 closed cases: case-7, case-8, case-9" in err
    assert (await command(tmp_path, "cases", "list"))[2] == ""
    assert "lost-cases.txt" in (await command(tmp_path, "doctor", "--json"))[1]


DAMAGES = {
    "empty": lambda whole: b"",
    "zeros": lambda whole: bytes(len(whole)),
    "other JSON": lambda whole: b"[]\n",
    "cut in a line": lambda whole: whole[:-20],
    "cut after a line": lambda whole: b"".join(whole.splitlines(keepends=True)[:-1]),
    "only its first line": lambda whole: whole.splitlines()[0],
}


@pytest.mark.parametrize("damage", DAMAGES)
async def test_a_damaged_file_in_the_spool_is_set_aside_and_the_rest_are_taken(
    magi, tmp_path, capsys, damage
):
    asked = (await magi.client.ask("Ship it?")).case_id
    packed = await case_transfer.pack(magi.bus, asked)
    hurt, whole = f"a{asked}", f"b{asked}"
    folder = tmp_path / "spool"
    folder.mkdir()
    for id, change in ((hurt, DAMAGES[damage]), (whole, bytes)):
        (folder / f"{id}.jsonl").write_bytes(change(packed.replace(asked.encode(), id.encode())))

    await spool.collect(magi.bus, tmp_path)

    assert await magi.bus.cases.closed(whole)
    assert not await magi.bus.cases.opened(hurt)
    assert not await magi.bus.cases.latest_state(hurt)
    assert [path.name for path in folder.iterdir()] == [f"{hurt}.damaged"]
    assert f"{hurt}.damaged" in capsys.readouterr().err


@pytest.mark.slow
async def test_a_second_ctrl_c_ends_the_command_and_its_server_without_a_word(magi, tmp_path):
    magi.model.script = lambda _: vote(fault="silence")
    env = environment(magi.model.env | {"MAGI_DATA_DIR": str(tmp_path)})
    ask = await asyncio.create_subprocess_exec(
        *MAGI, "ask", "Go?", env=env, stdout=PIPE, stderr=PIPE
    )
    await eventually(lambda: len(magi.model.calls) == 3, within_s=60)
    children = psutil.Process(ask.pid).children(recursive=True)
    while ask.returncode is None:
        ask.send_signal(signal.SIGINT)
        await asyncio.sleep(0.02)
    _, err = await ask.communicate()

    assert (ask.returncode, err.decode()) == (130, "")
    await eventually(lambda: not any(map(is_alive, children)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
