import asyncio
import os
import shutil
from types import SimpleNamespace

import pytest

from magi_persona.config.agent_files import load_agents
from magi_persona.files.mount import Mount
from magi_persona.files.workspace import Workspace
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import new_id
from magi_shared.stores.case_files import CaseFiles
from tests.middleware.desk import call, read, steps, write


@pytest.fixture(autouse=True)
def _filled(folders):
    (folders / "outside/secret").write_text("hunter2")
    for root in (folders / "repo", folders / "out"):
        (root / "src").mkdir()
        (root / "src/app.py").write_text("import os\n")
        (root / ".git").mkdir()
        (root / ".git/config").write_text("hunter2")
        (root / "link").symlink_to(folders / "outside/secret")
        (root / "door").symlink_to(folders / "outside")
        os.mkfifo(root / "pipe")
    yield
    assert [(p.name, p.read_text()) for p in (folders / "outside").iterdir()] == [
        ("secret", "hunter2")
    ]
    for root in (folders / "repo", folders / "out"):
        shutil.rmtree(root)
        root.mkdir()


async def test_a_mounted_folder_is_read_and_nothing_leads_out_of_it(desk):
    ways_out = ["../outside/secret", "link", "door/secret", ".git/config", ".GIT/config", "pipe"]
    calls = [
        call("list_files", path="/repo"),
        call("search_files", pattern="hunter2|import"),
        call("list_files", path="/repo/door"),
        read("/repo/src/app.py"),
        *(read(f"/repo/{way}") for way in ways_out),
        write("/repo/src/app.py", "gone"),
    ]
    done = await desk.run(steps(calls), agent="filer")
    assert done.outputs[:4] == [
        "/repo/src/app.py (10 bytes)",
        "/out/src/app.py:1: import os\n/repo/src/app.py:1: import os",
        "No files",
        "1\timport os",
    ]
    assert all(result.is_error for result in desk.model.calls[-1].results[4:])
    assert "hunter2" not in "".join(done.outputs)
    assert "read-only" in done.outputs[-1]
    assert not done.of("approval_request")


async def test_each_write_to_a_mount_needs_approval_and_can_be_rolled_back(desk, folders):
    app = folders / "out/src/app.py"
    app.chmod(0o750)
    script = steps(
        write("out/./src/app.py", "import sys\n", append=True),
        call("edit_file", path="//out/src/app.py", old_string="os", new_string="re"),
        call("rollback_file", path="/out/src/app.py", version=1),
    )
    case_id, seq, found = await desk.start(script, agent="filer"), 0, []
    for approved in (True, False, True):
        asked = await desk.until(case_id, "approval_request", seq)
        found.append(app.read_text())
        await desk.client.approve(asked.approval_id, approved)
        seq = asked.seq
    await desk.finish(case_id)
    assert found == ["import os\n", "import os\nimport sys\n", "import os\nimport sys\n"]
    assert (app.read_text(), app.stat().st_mode & 0o777) == ("import os\n", 0o750)


def workspace_on(desk, folder):
    run = SimpleNamespace(
        files=CaseFiles(desk.magi.bus, new_id()),
        only_files=None,
        seat=SimpleNamespace(claim=SimpleNamespace(mode="task")),
    )
    return Workspace(run, {"/out": Mount(folder=folder, writable=True)})


async def test_no_write_leaves_the_mount(desk, folders):
    files = workspace_on(desk, folders / "out")
    for way in ("link", "door/secret", "door/new/file", ".git/hooks/pre-commit", "../outside/x"):
        with pytest.raises(Exception, match=r"not followed|hidden|not a path"):
            await files.write(f"/out/{way}", b"x", new_id())
    (folders / "out/twin").hardlink_to(folders / "outside/secret")
    await files.write("/out/twin", b"x", new_id())
    assert (folders / "out/twin").read_text() == "x"


async def test_an_append_to_a_mount_that_is_made_again_happens_once(desk, folders):
    files = workspace_on(desk, folders / "out")
    for _ in range(2):
        lines = (b"a\n", b"b\n")
        await asyncio.gather(*(files.write("/out/new/log", x, x.hex(), append=True) for x in lines))
    assert (folders / "out/new/log").read_text() == "a\nb\n"

    # This crash comes after the folder was written to, and before the version was stored.
    await files._case_files.settled("cut", lambda: b"a\nb\nc\n")
    (folders / "out/new/log").write_text("a\nb\nc\n")
    await files.write("/out/new/log", b"c\n", "cut", append=True)
    assert (folders / "out/new/log").read_text() == "a\nb\nc\n"


async def test_a_missing_folder_stops_the_work_before_it_starts(desk, folders):
    (folders / "repo").rename(folders / "away")
    done = await desk.run(steps(), agent="filer")
    (folders / "away").rename(folders / "repo")
    assert "to mount at /repo" in done.result.error.message
    assert not desk.model.calls


@pytest.mark.parametrize("mounts", ["{/a: x, /a/b: y}", "{/: x}", "{../a: x}", "{/a: x, a/: y}"])
def test_mounts_that_overlap_are_refused(tmp_path, mounts):
    (tmp_path / "worker.yaml").write_text(f"middleware:\n  - files: {{mounts: {mounts}}}")
    with pytest.raises(Refusal, match=r"line 2.*(lies within|not a path)"):
        load_agents(tmp_path)
