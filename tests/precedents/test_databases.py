import pytest

from tests.precedents.tickets import add, at
from tests.recorder.conftest import new_database, server  # noqa: F401
from tests.waiting import eventually


@pytest.mark.slow
async def test_two_recorders_on_one_database_agree(deploy, councils, new_database):  # noqa: F811
    settings = {"embedding_model": "openai:words", "database_url": await new_database()}
    magi = await deploy(councils=councils, **settings)
    await magi.start("recorder-2")

    async def page():
        """A replica that is still catching up says so, and is asked again."""
        answer = await magi.http.get(at("refunds"), params={"q": "lamp"})
        return answer.status_code != 503 and answer.raise_for_status()

    async def found():
        """Asked often enough that each replica answers."""
        pages = [await eventually(page) for _ in range(6)]
        return {tuple(each["reason"] for each in page.json()["precedents"]) for page in pages}

    await add(magi, "refunds", ("A desk\0", "reject", "imported"))
    case = f"/api/v1/cases/{(await magi.client.ask('A lamp', council='refunds')).case_id}"
    await magi.http.post(f"{case}/label", json={"right": True, "note": "labelled"})
    assert await found() == {("labelled", "imported")}
    [today] = (await magi.http.get(at("refunds", "shares"))).json()["days"]
    assert (today["council"], today["cost_usd"] > 0) == (1, True)
    await magi.http.delete(case)
    assert await found() == {("imported",)}
    await magi.bus.recorder.rebuild()
    assert await found() == {("imported",)}
