"""With 1,000 things waiting: the order, the pages, the counts and the filters."""

import json
import shlex

import pytest

from testbed.deployment import deployed
from tests.cli.conftest import run  # noqa: F401
from tests.waiting_list.crowd import URGENT, crowd, post

pytestmark = pytest.mark.xdist_group("waiting-list")


@pytest.fixture(scope="module")
async def magi():
    async with deployed("gateway") as magi:
        await crowd(magi.bus)
        yield magi


async def listed(magi, **params):
    return (await magi.http.get("/api/v1/waiting", params=params)).raise_for_status().json()


def cases(page):
    return [item["case_id"] for item in page["items"]]


async def test_what_expires_soonest_is_first_and_every_thing_can_be_reached_once(magi):
    pages = [await listed(magi, limit=200)]
    assert cases(pages[0])[:6] == [*URGENT, "later-0"]
    assert (pages[0]["total"], pages[0]["counts"]["audit"]) == (1000, 500)
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await listed(magi, limit=200, cursor=cursor))
    kinds = [item["kind"] for page in pages for item in page["items"]]
    assert kinds == ["approval"] * 500 + ["audit"] * 500
    assert len({case for page in pages for case in cases(page)}) == 1000
    assert [page["before"] for page in pages] == [0, 200, 400, 600, 800]
    for earlier, later in ((0, 1), (2, 3)):
        back = await listed(magi, limit=200, cursor=pages[later]["previous_cursor"])
        assert cases(back) == cases(pages[earlier])


async def test_what_is_settled_or_expired_is_not_counted_and_shifts_no_page(magi):
    await post(magi.bus, "lapsed", expires_in=-1)
    paid, dropped = [await post(magi.bus, id, expires_in=1) for id in ("paid", "dropped")]
    first = await listed(magi, limit=3)
    assert (cases(first), first["total"]) == (["paid", "dropped", URGENT[0]], 1002)

    await magi.client.approve(paid.id, True)
    await magi.client.cancel("dropped")
    second = await listed(magi, limit=3, cursor=first["next_cursor"])
    assert (cases(second), second["total"], second["before"]) == (URGENT[1:4], 1000, 1)
    ids = [paid.id, dropped.id, "lapsed-call", "no-such", "..", "urgent-0-call"]
    found = (await magi.http.get("/api/v1/waiting/standings", params={"id": ids})).json()
    settled = [each["settled"] for each in found["standings"]]
    how = ["approved", "cancelled", "expired", "gone", "gone", None]
    assert ([each and each["how"] for each in settled], settled[0]["by"]) == (how, "local")


@pytest.mark.parametrize(
    ("filters", "total"),
    [
        ({"kind": " Audit"}, 500),
        ({"kind": ["audit", "approval"], "q": ""}, 1000),
        ({"q": "URGENT settle"}, 5),
        ({"metadata": "team=ops"}, 5),
        ({"metadata": "team=op"}, 0),
        ({"agent": "worker", "owner": "Local"}, 500),
        ({"owner": "another"}, 0),
        ({"council": "default"}, 0),
        ({"case_id": "later-7"}, 1),
    ],
)
async def test_a_filter_narrows_the_count(magi, filters, total):
    page = await listed(magi, limit=0, **filters)
    assert (page["total"], page["unfiltered"], page["items"]) == (total, 1000, [])


@pytest.mark.parametrize("wrong", ["kind=spilt", "cursor=x", "limit=201", "metadata=a", "knid=a"])
async def test_a_wrong_filter_is_refused(magi, wrong):
    assert (await magi.http.get(f"/api/v1/waiting?{wrong}")).status_code == 400


async def test_the_released_routes_keep_their_order_and_audits_crowd_nothing_out(magi):
    oldest = (await magi.http.get("/api/v1/approvals?limit=1")).json()["approvals"]
    inbox = (await magi.http.get("/api/v1/inbox")).json()
    assert (oldest[0]["kind"], inbox["more"]) == ("audit", True)
    assert [each["case_id"] for each in inbox["pending"][-5:]] == URGENT[::-1]
    assert inbox["pending"][0].keys() == oldest[0].keys()


@pytest.mark.parametrize("command", ["inbox", "approvals"])
async def test_the_terminal_pages_from_the_most_urgent(magi, run, command):  # noqa: F811
    first = await run(command, "--url", magi.url, "--kind=approval", "--limit=5")
    assert [line.split()[4] for line in first.out.splitlines() if "· case" in line] == URGENT
    assert "1 to 5 of 500 waiting: 500 approval." in first.err
    [offer] = [line for line in first.err.splitlines() if line.startswith("The next page")]
    second = await run(*shlex.split(offer.partition(": magi ")[2]))
    assert ("case later-0" in second.out, "6 to 10 of 500" in second.err) == (True, True)

    whole = json.loads((await run(command, "--url", magi.url, "--json")).out)
    assert len(whole["pending" if command == "inbox" else "approvals"]) == 1000
