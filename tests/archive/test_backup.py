import pytest

from magi import MagiError
from magi._cli.commands.backup import restore_from, save_to
from magi._ops.backup import archived_cases
from magi_shared.contract.errors import Refusal
from testbed.deployment import SERVICES
from tests.archive.moving import move, whole_log

pytestmark = pytest.mark.slow


async def test_a_backup_has_the_archive_as_it_was_at_the_snapshot(archiving, tmp_path, monkeypatch):
    old, file = await archiving(), tmp_path / "backup"
    for case_id in ("moved", "deleted"):
        await old.client.ask("Ship it?", case_id=case_id)
    await move(old, "moved", "deleted")
    await old.client.ask("Ship it?", case_id="moving")
    log, save = await whole_log(old), archived_cases.save

    async def going_on_meanwhile(*args):
        await old.client.ask("Ship it?", case_id="later")
        await move(old, "moving", "later")
        await old.http.delete("/api/v1/cases/deleted")
        return await save(*args)

    with pytest.raises(Refusal, match="Set MAGI_ARCHIVE_URL"):
        await save_to(file, old.settings.model_copy(update={"archive_url": None}))
    monkeypatch.setattr(archived_cases, "save", going_on_meanwhile)
    await save_to(file, old.settings)

    new = await archiving(archive_url=str(tmp_path / "new"))
    await new.stop()
    for wrong in (None, old.settings.archive_url):
        with pytest.raises(Refusal, match="a new folder or prefix"):
            await restore_from(file, new.settings.model_copy(update={"archive_url": wrong}))
    await restore_from(file, new.settings)
    await new.start(*SERVICES)
    kept = [entry for entry in log if ".deleted." not in entry.subject]
    assert (await whole_log(new))[:-1] == kept
    with pytest.raises(MagiError, match="its id is spent"):
        await new.client.ask("Ship it?", case_id="deleted")
    await new.client.ask("Another question?", case_id="later")
    await move(new, "moving", "later")
    listed = (await new.http.get("/api/v1/cases")).json()["cases"]
    assert [case["case_id"] for case in listed] == ["later", "moving", "moved"]
