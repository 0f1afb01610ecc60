"""Kills, stalls and storage that fails."""

import asyncio
import itertools
import shutil

import pytest

from magi._ops.doctor import archive as doctor
from magi_judge.housekeeping.archive_batch import next_batch
from magi_shared.bus import subjects
from magi_shared.bus.archive import packs
from magi_shared.bus.archive.archive import Archive
from magi_shared.bus.archive.objects import Objects
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.log import Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.archive import claim, decided
from tests.archive.moving import Mover, in_jetstream, move, text_in, whole_log
from tests.waiting import eventually


class Killed(Exception):
    pass


async def store_closed(magi, case_id, question="Ship it?"):
    """With no service running."""
    asked = claim(case_id, question)
    seq = await magi.bus.cases.append_state(asked)
    await magi.bus.cases.append_once(asked.opened_event())
    await magi.bus.blobs.put(case_id, b"a file")
    await magi.bus.cases.append_state(outcome := decided(asked, 3, "Fine"), after=seq)
    await magi.bus.cases.append_once(CaseClosed(case_id=case_id, data=outcome.result))
    return asked


@pytest.fixture
async def bare(archiving):
    magi = await archiving("judge")
    await magi.stop()
    for queue in await magi.bus.js.consumers_info("CASES"):
        await magi.bus.js.delete_consumer("CASES", queue.name)
    return magi


@pytest.mark.slow
async def test_a_kill_at_any_write_of_the_move_loses_nothing(bare, monkeypatch):
    monkeypatch.setattr(packs, "_FULL_BYTES", 1)
    writes_left = -1

    def dying(write):
        async def counted(*args, **options):
            nonlocal writes_left
            if (writes_left := writes_left - 1) == -1:
                raise Killed
            return await write(*args, **options)

        return counted

    await store_closed(bare, "first")
    await move(bare, "first")
    for owner, name in ((Objects, "put"), (Log, "purge"), (Log, "delete")):
        monkeypatch.setattr(owner, name, dying(getattr(owner, name)))
    # One goes with all before it, and one by itself, since an open case comes between.
    await store_closed(bare, "early")
    await bare.bus.cases.append_state(claim("open", "Ship it?"))
    for survived in itertools.count():
        await store_closed(bare, case_id := f"late-{survived}")
        log, files = await whole_log(bare), await read_work(bare, case_id)
        writes_left = survived
        try:
            await Mover(bare).sweep()
        except Killed:
            writes_left = -1
        else:
            break
        for _ in ("after the kill", "after the next judge"):
            assert (await whole_log(bare), await read_work(bare, case_id)) == (log, files)
            assert not await bare.bus.cases.append_state(claim(case_id, "Again?"))
            await Mover(bare).sweep()
        assert not await in_jetstream(bare, case_id)
        assert not await bare.bus.work.live.last(subjects.work(case_id))
    assert survived > 10


async def read_work(magi, case_id):
    return [entry async for entry in magi.bus.work.read(subjects.work(case_id))]


async def test_a_request_that_stalls_while_its_id_is_decided_and_moved_is_refused(bare):
    await store_closed(bare, "first")
    await move(bare, "first")
    async with connect(bare.settings, "stalling") as other:
        looked, go_on, last = asyncio.Event(), asyncio.Event(), other.log.last

        async def stalling(subject):
            found = await last(subject)
            looked.set()
            await go_on.wait()
            return found

        other.log.last = stalling
        late = asyncio.create_task(other.cases.append_state(claim("twice", "Ship it?")))
        await looked.wait()
        await store_closed(bare, "twice")
        await move(bare, "twice")
        go_on.set()
        assert await late is None


async def test_a_log_that_has_lost_its_mark_still_knows_of_the_archive(bare):
    await store_closed(bare, "one")
    await bare.bus.log.append(subjects.behind("another"), b"")
    await bare.bus.log.append(subjects.pending("another", "junk"), b"not JSON")
    await move(bare, "one")
    await bare.bus.log.purge(subjects.ARCHIVE_MARK)
    async with connect(bare.settings, "later") as later:
        assert not await later.cases.append_state(claim("one", "Again?"))


async def test_of_requests_that_come_at_once_for_one_id_one_is_stored(bare):
    tries = [bare.bus.cases.append_state(claim("one", "Ship it?")) for _ in range(10)]
    assert sum(map(bool, await asyncio.gather(*tries))) == 1


async def test_a_late_worker_cannot_close_again_and_its_text_moves_too(bare):
    await store_closed(bare, "one")
    closed = await bare.bus.cases.closed("one")
    await move(bare, "one")
    assert not await bare.bus.cases.append_once(closed)
    assert await bare.bus.cases.open_claim("one") is None
    assert await bare.bus.log.append(subjects.seat("one", "A", 1, "text"), b"{}")
    log = await whole_log(bare)
    await move(bare, "one")
    assert await whole_log(bare) == log


async def test_a_case_that_is_deleted_as_it_is_copied_does_not_stay(bare, monkeypatch, tmp_path):
    await store_closed(bare, "one", "Ship the zebra?")
    put = Archive.put

    async def deleting_first(*args):
        await bare.bus.cases.delete("one", by="ann")
        await put(*args)

    monkeypatch.setattr(Archive, "put", deleting_first)
    await Mover(bare).sweep()
    assert list((tmp_path / "archive/packs").iterdir())
    assert b"zebra" not in text_in(tmp_path / "archive")


async def upload(magi):
    return await magi.bus.attachments.put("local", "notes.txt", "text/plain", b"The zebra is fed")


async def test_a_case_that_is_deleted_as_its_attachment_is_copied_takes_it_along(
    bare, monkeypatch, tmp_path
):
    await bare.bus.attachments.hold("one", [(await upload(bare)).id])
    await store_closed(bare, "one")
    read, deleted = Log.read, []

    async def deleting_after_the_file(log, subject, *args, **options):
        async for entry in read(log, subject, *args, **options):
            yield entry
        if "attachment=" in subject and subject.endswith(">") and not deleted:
            deleted.append("one")
            await bare.bus.cases.delete("one", by="ann")

    monkeypatch.setattr(Log, "read", deleting_after_the_file)
    await Mover(bare).sweep()
    assert deleted
    assert b"zebra" not in text_in(tmp_path / "archive")


async def test_a_file_that_was_uploaded_again_still_expires_once_its_case_has_moved(
    bare, monkeypatch, tmp_path
):
    await bare.bus.attachments.hold("one", [(await upload(bare)).id])
    await store_closed(bare, "one")
    again = await upload(bare)
    await move(bare, "one")
    await bare.bus.cases.delete("one", by="ann")
    assert await bare.bus.attachments.read(again) == b"The zebra is fed"

    monkeypatch.setattr("magi_judge.housekeeping.upload_cleanup.KEEP_S", 0)
    await bare.start("judge")
    await eventually(lambda: b"zebra" not in text_in(tmp_path / "archive"))


async def test_a_case_stays_until_every_queue_has_had_its_close(bare):
    queue = {"durable_name": "webhook", "filter_subject": subjects.case("*", "closed")}
    await bare.bus.js.add_consumer("CASES", **queue)
    await store_closed(bare, "one")
    assert not (await next_batch(bare.bus, None, 0, 1000)).cases
    await bare.bus.js.delete_consumer("CASES", "webhook")
    assert list((await next_batch(bare.bus, None, 0, 1000)).cases) == ["one"]


async def test_a_case_that_is_not_yet_due_stays(archiving):
    magi = await archiving("judge", archive_after_days=1)
    await store_closed(magi, "one")
    assert await Mover(magi).sweep() == 0


def cut_short(files):
    for file in files:
        file.write_bytes(file.read_bytes()[:-4])


@pytest.mark.slow
async def test_a_damaged_archive_is_never_taken_for_no_such_case(archiving, tmp_path):
    magi, folder = await archiving(), tmp_path / "archive"
    await magi.client.ask("Ship it?", case_id="old")
    await move(magi, "old")
    shutil.copytree(folder, tmp_path / "whole")
    for damage in (
        lambda: shutil.rmtree(folder),
        lambda: shutil.rmtree(folder / "index"),
        lambda: shutil.rmtree(folder / "packs"),
        lambda: cut_short(folder.glob("index/*")),
        lambda: cut_short(folder.glob("packs/*/*")),
    ):
        shutil.copytree(tmp_path / "whole", folder, dirs_exist_ok=True)
        damage()
        await magi.stop("gateway")
        await magi.start("gateway")
        again = await magi.http.post("/api/v1/cases", json={"question": "No?", "case_id": "old"})
        for answer in (again, await magi.http.get("/api/v1/cases/old")):
            assert answer.status_code == 503
            assert "archive" in answer.json()["error"]["message"]
        fresh = await magi.http.post("/api/v1/cases?wait=true", json={"question": "Ship it?"})
        assert fresh.json()["final"]["verdict"] == "approved"
    decided = await magi.bus.nats.request(subjects.DECIDE, b"Ship it?", 20)
    assert b'"approved"' in decided.data


@pytest.mark.slow
async def test_nothing_moves_until_every_service_shares_the_storage(archiving, tmp_path):
    magi = await archiving("judge")
    await magi.start("gateway", archive_url=str(tmp_path / "elsewhere"))
    await magi.start("gatekeeper", archive_url=None)
    found = [finding.detail async for finding in doctor.check(magi.bus, on_the_log=True)]
    assert found == [
        "A gatekeeper has no MAGI_ARCHIVE_URL",
        f"A gateway has other storage, at {tmp_path / 'elsewhere'}",
    ]
    await store_closed(magi, "one")
    with pytest.raises(ArchiveFault, match="A gatekeeper has no"):
        await move(magi, "one")

    await magi.stop("gateway", "gatekeeper")
    await move(magi, "one")
    with pytest.raises(Refusal, match="Set MAGI_ARCHIVE_URL"):
        await magi.start("gatekeeper", archive_url=None)


@pytest.mark.slow
async def test_an_archive_serves_one_log_and_no_later_format(bare, deploy, tmp_path):
    await store_closed(bare, "one")
    await move(bare, "one")
    other = await deploy("judge", **bare.settings.model_dump(include={"archive_url"}))
    with pytest.raises(ArchiveFault, match="belongs to another case log"):
        await other.bus.archive.begin()
    head = tmp_path / "archive/magi-archive.json"
    head.write_text(head.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(ArchiveFault, match="later release"):
        await Mover(bare).sweep()


@pytest.mark.parametrize("url", ["archive", "s3://", "gs://bucket", "s3://key:secret@bucket"])
def test_a_place_that_is_no_folder_or_bucket_is_refused(url):
    with pytest.raises(ValueError, match="full path, or s3://"):
        Settings(archive_url=url)


async def test_a_seat_with_nothing_to_write_sends_no_batch_to_a_replicated_log(archiving):
    log = (await archiving("judge")).bus.log
    log.batches.in_use = True
    assert await log.append_together([]) is None
