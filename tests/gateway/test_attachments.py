import io

import pytest
from PIL import Image

from magi import Client, MagiError
from magi_judge.housekeeping import upload_cleanup
from tests.gateway.test_access import ADMIN, holding, new_key
from tests.waiting import eventually

UPLOAD = "/api/v1/attachments"


def png():
    Image.new("RGB", (4, 4)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


async def test_attachments_reach_every_seat(magi):
    ids = [
        await magi.client.attach("plan.md", "\ufeffRoll back 計画".encode()),
        await magi.client.attach("misnamed.txt", png()),
    ]
    assert (await magi.client.ask("Ship it?", attachments=ids)).approved
    assert len(magi.model.calls) == 3
    assert all(
        "Roll back 計画" in seen.prompt and len(seen.files) == 1 for seen in magi.model.calls
    )


async def test_one_is_stored_once_and_goes_with_its_last_case(magi):
    data = bytes(range(32, 127)) * 20_000
    before = await magi.bus.work.size()
    [id] = {await magi.client.attach("<b>ü.txt", data) for _ in range(2)}
    assert await magi.bus.work.size() - before < 1.1 * len(data)
    cases = [await magi.client.ask("Ship it?", attachments=[id]) for _ in range(2)]
    for result in cases:
        download = await magi.http.get(f"{UPLOAD}/{id}")
        assert download.content == data
        assert download.headers["Content-Disposition"].endswith("''%3Cb%3E%C3%BC.txt")
        await magi.http.delete(f"/api/v1/cases/{result.case_id}")
    assert (await magi.http.get(f"{UPLOAD}/{id}")).status_code == 404


@pytest.mark.parametrize(
    ("data", "status", "said"),
    [
        (b"", 400, "empty"),
        (b"PK\x03\x04\x00", 400, "not UTF-8"),
        (b"x" * (11 << 20), 413, "10 MiB"),
    ],
    ids=["empty", "zip", "large"],
)
async def test_a_file_that_no_model_could_take_is_refused(magi, data, status, said):
    response = await magi.http.post(UPLOAD, content=data)
    assert response.status_code == status
    assert said in response.json()["error"]["message"]


async def test_they_belong_to_their_owner_and_an_unused_one_is_thrown_away(deploy, monkeypatch):
    magi = await deploy("gateway", bootstrap_key=ADMIN)
    own, other = [(await new_key(magi, owner))["key"] for owner in ("a", "b")]
    async with Client(magi.url, api_key=own) as a, Client(magi.url, api_key=other) as b:
        used, unused = [await a.attach(name, b"secret") for name in ("used", "unused")]
        await a.submit("Ship it?", attachments=[used])
        with pytest.raises(MagiError, match="no attachment"):
            await b.submit("Ship it?", attachments=[used])
    assert (await magi.http.get(f"{UPLOAD}/{used}", headers=holding(other))).status_code == 404

    async def is_gone():
        return not await magi.bus.attachments.find(unused)

    monkeypatch.setattr(upload_cleanup, "KEEP_S", 0)
    await magi.start("judge")
    await eventually(is_gone)
    assert await magi.bus.attachments.find(used)
