"""Once a case has moved, everything works as before."""

from tests.archive.moving import move, whole_log


async def seen(magi, *paths):
    answers = [await magi.http.get(f"/api/v1/{path}") for path in paths]
    assert [answer.status_code for answer in answers] == [200] * len(paths)
    return [answer.text for answer in answers]


async def test_a_moved_case_reads_as_it_did_also_after_a_rebuild(archiving):
    magi = await archiving()
    await magi.client.ask("Ship the zebra?", case_id="one")
    await magi.client.ask("Ship it?", case_id="two")
    paths = ["cases/one", "cases/one/events", "cases?q=zebra", "cases", "handoffs", "activity"]
    before, log = await seen(magi, *paths), await whole_log(magi)

    await move(magi, "one", "two")
    assert await seen(magi, *paths) == before
    assert await whole_log(magi) == log
    await magi.http.post("/api/v1/rebuild")
    assert await seen(magi, *paths) == before
