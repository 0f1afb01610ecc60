"""The same questions and the same answers, on both databases."""

from datetime import timedelta

import pytest

from magi_shared.contract.request import Request
from testbed.archive import NOON, claim, decided
from testbed.deployment import deployed

pytestmark = pytest.mark.xdist_group("recorder")

DAY = timedelta(days=1)
ODD = 'Cut 50% of a_b, don\'t say "no" \\ nul\0byte'


def answered(case_id, mode, **said):
    asked = claim(case_id, "Hello", at=NOON - 2 * DAY).model_copy(
        update={"request": Request(question="Hello", mode=mode), "conversation_id": "talk"}
    )
    return asked.outcome(asked.result_so_far().model_copy(update={"status": "completed", **said}))


RECORDS = [
    claim("running", "Long " * 100 + "needle", at=NOON + 2 * DAY),
    decided(claim("odd", ODD, at=NOON + DAY), approvals=0),
    decided(claim("a-tie", "東京の灯台を ＤＥＰＬＯＹ するか")),
    decided(claim("B_tie", "Rename the Straße? 500 axb"), approvals=2, reasoning="ÉCLAIR wins"),
    answered("followup", "followup", response="Because of walruses"),
    answered("chat", "chat", responses={"casper": "Penguins, ｶﾞｲﾄﾞ"}),
]
EVERY = [record.case_id for record in RECORDS]


@pytest.fixture(scope="module")
async def stocked(new_database):
    async with deployed("recorder", "gateway", database_url=await new_database()) as magi:
        for record in sorted(RECORDS, key=lambda record: record.case_id):
            await magi.bus.cases.append_state(record)
        yield magi


async def page(magi, **filters):
    return (await magi.http.get("/api/v1/cases", params=filters)).raise_for_status().json()


async def ids(magi, **filters):
    return [case["case_id"] for case in (await page(magi, **filters))["cases"]]


async def test_cases_are_listed_newest_first_with_their_rulings(stocked):
    running, odd, *_ = cases = (await page(stocked))["cases"]

    assert [case["case_id"] for case in cases] == EVERY
    assert odd == {
        "case_id": "odd",
        "conversation_id": "odd",
        "mode": "judge",
        "status": "completed",
        "question": ODD,
        "timestamp": "2026-03-05T12:00:00Z",
        "verdict": "rejected",
        "split": False,
        "cost_usd": 0.0123,
        "choice": None,
        "council": "default",
        "decided_by": "council",
        "metadata": {},
        "overruled_to": None,
    }
    assert running["question"] == "Long " * 60
    assert [running[key] for key in ("verdict", "split", "cost_usd")] == [None] * 3


async def test_search_finds_every_word_as_text(stocked):
    expected = {
        "灯": ["a-tie"],
        "東京": ["a-tie"],
        "灯台\u3000東京": ["a-tie"],
        "京都": [],
        "deploy": ["a-tie"],
        "STRASSE": ["B_tie"],
        "éclair": ["B_tie"],
        "dissent": ["B_tie"],
        "ガイド": ["chat"],
        "WALRUS": ["followup"],
        "needle": ["running"],
        "needle walrus": [],
        "%": ["odd"],
        "50%": ["odd"],
        "a_b": ["odd"],
        "'": ["odd"],
        '"no"': ["odd"],
        "\\": ["odd"],
        "\0": ["odd"],
        "l\0b": ["odd"],
        "nulbyte": [],
        " ": EVERY,
    }
    assert {q: await ids(stocked, q=q) for q in expected} == expected


async def test_filters_narrow_the_list(stocked):
    expected = {
        "verdict=approved": ["a-tie", "B_tie"],
        "verdict=Reject": ["odd"],
        "verdict=保留": [],
        "split=true": ["B_tie"],
        "split=false": ["odd", "a-tie"],
        "mode=Follow-up": ["followup"],
        "status=running": ["running"],
        "conversation_id=talk": ["followup", "chat"],
        "since=2026-03-05": ["running", "odd"],
        "since=2026-03-04&until=2026-03-04": ["a-tie", "B_tie"],
        "until=2026-03-04T20:59:59+09:00": ["followup", "chat"],
        "since=2026-03-04T21:00:00%2B09:00&until=2026-03-04T12:00Z": ["a-tie", "B_tie"],
        "since=0001-01-01&until=9999-12-31": EVERY,
        "verdict=approved&split=no&q=するか": ["a-tie"],
        "q=&verdict=&mode=&split=&since=&until=&conversation_id=&limit=&cursor=": EVERY,
    }
    for query, wanted in expected.items():
        found = (await stocked.http.get(f"/api/v1/cases?{query}")).raise_for_status().json()
        assert [case["case_id"] for case in found["cases"]] == wanted, query


@pytest.mark.parametrize("limit", [1, 3, 6])
async def test_cursors_give_every_case_once_even_across_equal_times(stocked, limit):
    pages = [await page(stocked, limit=limit)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await page(stocked, limit=limit, cursor=cursor))

    assert [case["case_id"] for one in pages for case in one["cases"]] == EVERY
    assert len(pages) == len(EVERY) // limit


async def test_a_bad_filter_is_refused_by_name(stocked):
    for query, named in {
        "verdikt=approved": "verdikt",
        "owner=ops": "owner",
        "verdict=maybe": "verdict",
        "verdict=held&verdict=approved": "twice",
        "split=sometimes": "split",
        "since=soon": "since",
        "until=03/04/2026": "more than one day",
        "since=2026-03-05&until=2026-03-04": "later than",
        "limit=0": "limit",
        "limit=201": "limit",
        "cursor=nonsense": "next_cursor",
        f"q={'x' * 201}": "200 characters",
    }.items():
        response = await stocked.http.get(f"/api/v1/cases?{query}")
        assert response.status_code == 400, query
        assert named in response.json()["error"]["message"]


async def test_an_export_takes_the_same_filters(stocked):
    response = await stocked.http.get("/api/v1/export?verdict=approved&since=4 March 2026")

    assert response.json()["cases"] == [r.result.model_dump(mode="json") for r in RECORDS[2:4]]
    assert response.headers["Content-Disposition"] == 'attachment; filename="magi-cases.json"'
    assert (await stocked.http.get("/api/v1/export?q=nothing")).json() == {"cases": []}
    assert (await stocked.http.get("/api/v1/export?format=xlsx")).status_code == 400
