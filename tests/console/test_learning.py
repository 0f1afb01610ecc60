"""From a sheet to a policy, a changed council and its precedents, with no command typed."""

import asyncio
import csv
import re

import pytest
from playwright.async_api import expect

from magi import Client
from testbed.deployment import deployed
from testbed.scripted_model import Reply, default, vote
from tests.console.driver import MARKUP, PHONE, recorded
from tests.precedents.tickets import COUNCILS, taught, ticket

pytestmark = pytest.mark.xdist_group("console-learning")

ADMIN_KEY = "an-admin-key-of-enough-length"
ONE_SEAT = "seats: [melchior]\n"
HOUSE_RULE = "Gold customers get 60 days."
JOB_MS = 90_000


@pytest.fixture(scope="module")
async def learning(tmp_path_factory):
    folder = tmp_path_factory.mktemp("councils")
    files = dict.fromkeys(("batches", "edited", "gathering", "shaky", "failing"), ONE_SEAT)
    files |= {"returns": "seats: [melchior, casper, balthasar]"}
    files |= {name: COUNCILS[name] for name in ("triage", "refunds")}
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text(text)
    settings = {"councils": folder, "bootstrap_key": ADMIN_KEY, "embedding_model": "openai:words"}
    async with deployed(**settings) as magi, Client(magi.url, api_key=ADMIN_KEY) as client:
        magi.client, magi.http.headers["Authorization"] = client, f"Bearer {ADMIN_KEY}"
        yield magi


@pytest.fixture
def magi(learning):
    learning.model.script = by_the_days
    learning.model.calls.clear()
    return learning


@pytest.fixture
def enter(visit, magi):
    async def enter(place, key=ADMIN_KEY, **options):
        console = await visit(f"{magi.url}/#/{place}", **options)
        await console.page.locator(".sign-in input").fill(key)
        await console.page.keyboard.press("Enter")
        return console

    return enter


def by_the_days(seen):
    """Refunds within 30 days, or 60 once it is told. On day 29, two seats of three are wrong."""
    days = int(re.findall(r"after (\d+) days", seen.prompt)[-1])
    limit = 60 if HOUSE_RULE in f"{seen.system}{seen.prompt}" else 30
    wrong = days == 29 and seen.persona != "MELCHIOR"
    verdict = "approve" if days <= limit and not wrong else "reject"
    return vote(verdict, rationale=f"It has been {days} days. {MARKUP}")


def sheet(days, limit=30, header="question,label"):
    rows = [f"Refund after {day} days?,{'yes' if day <= limit else 'no'}" for day in days]
    return {
        "name": "refunds.csv",
        "mimeType": "text/csv",
        "buffer": "\n".join([header, *rows]).encode(),
    }


async def upload(console, file, button):
    await console.page.get_by_label("Sheet (CSV").set_input_files(file)
    await console.button(button).click()


async def ends(console, status="Finished"):
    await expect(console.page.locator(".outcome")).to_have_text(status, timeout=JOB_MS)


async def follow(console, button, status="Finished"):
    """Starts a job from the page of another."""
    before = console.page.url
    await console.button(button).click()
    await expect(console.page).not_to_have_url(before)
    await ends(console, status)


async def test_an_uploaded_sheet_becomes_an_active_policy(enter, magi):
    console = await enter("trust")
    page = console.page
    await console.card("returns").get_by_role("link", name="Set up a policy").click()
    await expect(console.card("The way to a policy")).to_contain_text(
        "at least 59, and this council has 0"
    )
    assert await console.flaws() == []
    await console.link("Upload a labelled sheet").click()
    await expect(page.get_by_role("combobox", name="Council")).to_have_value("returns")
    assert await console.flaws() == []
    await upload(console, sheet(range(1, 62)), "Evaluate")
    await ends(console)

    await expect(console.card("Accuracy on 61 cases").get_by_role("row").nth(1)).to_contain_text(
        "98.4%"
    )
    await expect(
        page.get_by_role("img", name="Error against coverage").locator("circle")
    ).to_have_count(2)
    missed = console.card("did not get right: 1").get_by_role("listitem")
    told = "after 29 days.*Label Approve.*Ruled Reject.*Row 30.*MELCHIOR-1ApproveIt has been 29"
    await expect(missed).to_have_text(re.compile(told, re.S))
    assert await console.flaws() == []

    await page.set_viewport_size(PHONE)
    assert await console.flaws() == []

    paid_for = len(magi.model.calls)
    await follow(console, "Calibrate")
    await expect(page.locator(".callout")).to_contain_text("The policy was put in force")
    await expect(page.locator(".callout")).to_contain_text(
        "60 stood alone, and 0 of those were wrong"
    )
    assert (len(magi.model.calls), await console.flaws()) == (paid_for, [])

    firm = await magi.client.ask("Refund order 7 after 3 days?", council="returns")
    split = await magi.client.ask("Refund order 8 after 29 days?", council="returns")
    assert (firm.status, split.waiting.reason) == ("completed", "calibration")
    await console.link("See the council").click()
    await expect(console.card("How far it can be trusted").locator(".badge")).to_have_text(
        "Calibrated"
    )
    await expect(console.card("Who decides")).to_contain_text("Council 100%")
    assert await console.flaws() == []


async def test_a_batch_is_mended_watched_cancelled_resumed_and_downloaded(enter, magi):
    gate = asyncio.Event()
    magi.model.script = lambda seen: vote(gate=None if "after 1 days" in seen.prompt else gate)
    console = await enter("jobs?council=batches", viewport=PHONE)
    await upload(console, sheet(range(1, 13), header="Ticket,label"), "Run")
    await ends(console, "Failed")
    await expect(console.page.get_by_role("alert")).to_contain_text("question")
    assert await console.flaws() == []
    await console.page.get_by_label("Column of questions").fill("Ticket")
    await follow(console, "Run again", "Running")

    other = await enter(console.page.url.partition("#/")[2])
    await expect(other.page.get_by_text("1 of 12 cases")).to_be_visible()
    await console.button("Cancel the job").click()
    await ends(other, "Stopping")
    assert await console.flaws() == []
    gate.set()
    await ends(console, "Cancelled")
    assert len(magi.model.calls) < 12

    await follow(console, "Run again")
    await expect(console.card("Rulings")).to_contain_text("Approved 12")
    ruled = await console.download("CSV")
    with ruled.open(encoding="utf-8-sig") as file:
        assert [row["magi_verdict"] for row in csv.DictReader(file)] == ["approved"] * 12
    assert (len(magi.model.calls), await console.flaws()) == (12, [])

    await console.link("Evaluate a labelled sheet").click()
    await upload(console, sheet([]) | {"buffer": ruled.read_bytes()}, "Evaluate")
    await ends(console)
    await expect(console.card("Accuracy on 12 cases")).to_be_visible()
    assert len(magi.model.calls) == 12
    await console.confirm("Delete")
    await expect(console.rows.first).to_contain_text("Batch")


async def test_a_lost_answer_starts_no_second_job_and_a_cap_can_be_raised(enter, magi):
    async def lose(route):
        await route.fetch()
        await route.abort()

    console = await enter("jobs?council=batches")
    await console.page.get_by_label("Cost cap").fill("0.004")
    await expect(console.page.locator(".loading")).to_have_count(0)
    await console.page.route("**/api/v1/jobs", lose, times=1)
    await upload(console, sheet(range(101, 107)) | {"name": "capped.csv"}, "Run")
    await expect(console.page.get_by_role("alert")).to_contain_text("cannot be reached")
    await follow(console, "Run", "Stopped early")
    jobs = (await magi.http.get("/api/v1/jobs")).json()["jobs"]
    assert ([job["name"] for job in jobs].count("capped.csv"), await console.flaws()) == (1, [])

    await console.page.get_by_label("Cost cap").fill("1")
    await follow(console, "Run again")
    assert len(magi.model.calls) == 6


async def test_a_failing_model_sets_no_policy_and_a_second_run_pays_for_what_failed(enter, magi):
    magi.model.script = lambda seen: (
        Reply(status=400) if "after 25 " in seen.prompt else by_the_days(seen)
    )
    console = await enter("jobs?kind=calibration&council=shaky")
    await console.page.get_by_label("Most error").fill("20")
    await upload(console, sheet(range(21, 41)), "Calibrate")
    await ends(console)
    await expect(
        console.page.get_by_text("Cases that failed, and count as not right: 1")
    ).to_be_visible()
    await expect(
        console.page.get_by_text("A policy was found, and not put in force")
    ).to_be_visible()
    assert (await magi.bus.policies.get("shaky"), await console.flaws()) == (None, [])

    magi.model.script = by_the_days
    magi.model.calls.clear()
    await follow(console, "Run again")
    assert (len(magi.model.calls), (await magi.bus.policies.get("shaky")).fit.max_error) == (1, 0.2)


async def test_a_council_is_edited_tried_put_in_force_and_rolled_back(enter, magi):
    console, other = [await enter("trust/edited/edit") for _ in range(2)]
    text, others = (each.page.get_by_label("The council, in YAML") for each in (console, other))
    await others.fill(f"{ONE_SEAT}on_split: human")
    await text.fill(f"{ONE_SEAT}rule: loudest")
    await expect(console.page.locator(".checked")).to_contain_text("unanimous")
    await expect(console.button("Put in force")).to_be_disabled()
    await text.fill(f"{ONE_SEAT}instructions: {HOUSE_RULE}")
    await console.page.reload()
    await expect(console.page.locator(".checked")).to_contain_text("It is valid")
    assert await console.flaws() == []

    await upload(console, sheet([10, *range(41, 47), 70], limit=60), "Try it")
    await ends(console)
    await expect(console.page.locator(".callout")).to_contain_text(
        "Better than the present council"
    )
    assert ((await magi.bus.councils.named("edited")).instructions, await console.flaws()) == (
        "",
        [],
    )
    await console.confirm("Put in force")
    await expect(console.card("Candidate")).to_contain_text("This candidate is in force")
    asked = "Refund order 9 after 45 days?"
    assert (await magi.client.ask(asked, council="edited")).final.verdict == "approved"

    await expect(other.page.get_by_role("alert")).to_contain_text("changed while you were editing")
    await expect(others).to_have_value(re.compile("on_split: human"))
    await expect(other.button("Put in force")).to_be_disabled()
    assert await other.flaws() == []
    await other.confirm("Roll back to this")
    await expect(other.card("Edit")).to_contain_text("In force: The server's file")
    assert (await magi.client.ask(asked, council="edited")).final.verdict == "rejected"


async def test_a_new_council_is_written_by_keyboard(enter, magi):
    console = await enter("trust", viewport=PHONE)
    keyboard = console.page.keyboard
    await console.page.get_by_label("Name of a new council").fill("loans")
    assert await console.flaws() == []
    await keyboard.press("Enter")
    await console.page.get_by_label("The council, in YAML").press("Control+End")
    await keyboard.type("rule: unanimous")
    await expect(console.page.locator(".checked")).to_contain_text("Unanimous")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        await keyboard.press(key)
    await expect(console.button("Cancel")).to_be_focused()
    for key in ("Tab", "Enter"):
        await keyboard.press(key)
    await expect(console.link("Overview")).to_be_visible()
    assert ((await magi.bus.councils.named("loans")).rule, await console.flaws()) == (
        "unanimous",
        [],
    )


async def test_with_no_labels_people_rule_until_there_are_enough(enter, magi):
    console = await enter("jobs?kind=calibration&council=gathering&source=labels")
    await expect(console.page.get_by_text("Labels that can be used: 0")).to_be_visible()
    await expect(console.button("Calibrate")).to_be_disabled()
    await console.page.goto(f"{magi.url}/#/trust/gathering")
    await console.confirm("Put every ruling to a person")
    await console.link("Run a sheet of questions").click()
    await upload(console, sheet(range(28, 33)), "Run")
    await ends(console)
    await console.link("Open the inbox").click()
    for day in range(28, 33):
        card = console.page.locator(".waiting", has_text=f"Refund after {day} days?")
        await card.get_by_label("Reason").fill("By the book")
        await card.get_by_role("button", name="Approve" if day <= 30 else "Reject").click()
        await expect(card.locator(".settled")).to_be_visible()

    await console.page.goto(f"{magi.url}/#/trust/gathering")
    await expect(console.card("The way to a policy")).to_contain_text(
        "this council has 5", timeout=JOB_MS
    )
    await expect(console.page.get_by_role("link", name="Calibrate on")).to_have_count(0)
    assert "By the book" in (await console.download("CSV")).read_text()
    await console.link("Evaluate on the labels").click()
    await console.button("Evaluate").click()
    await ends(console)
    await expect(console.card("Accuracy on 5 cases")).to_contain_text("100%")


async def test_a_mark_names_whose_ruling_it_is_and_keeps_the_reason(enter, magi):
    magi.model.script = default
    first = await magi.client.ask("Refund a gold customer's kettle?", council="refunds")
    reason = f"Kettles are final sale. {MARKUP}"
    said = {"verdict": "reject", "reason": reason}
    overruled = await magi.http.post(f"/api/v1/cases/{first.case_id}/overruling", json=said)
    overruled.raise_for_status()
    by = (await magi.http.get("/api/v1/me")).json()["person"]
    second = await magi.client.ask("Refund a gold customer's other kettle?", council="refunds")

    console = await enter(f"cases/{second.case_id}")
    await console.page.get_by_text("Precedents that the seats saw: 1").click()
    await expect(console.ruling.locator(".cited")).to_contain_text(reason)
    assert await console.flaws() == []
    await console.link("Open the case").click()
    await console.page.get_by_text(f"Was the ruling by {by} right?").click()
    whose = f"You are marking the ruling by {by}: Rejected. The council's own was: Approved."
    await expect(console.turn).to_contain_text(whose)
    for mark, answer in (("was right", "reject"), ("was wrong", "approve")):
        async with console.page.expect_response("**/label"):
            await console.button(f"{by} {mark}").click()
        label = await magi.bus.labels.get(first.case_id)
        assert (label.answer, reason in label.note) == (answer, True)
        await expect(console.button(f"{by} {mark}")).to_have_attribute("aria-busy", "false")
    await expect(console.turn).to_contain_text(f"Marked “{by} was wrong”")
    assert await console.flaws() == []


async def test_a_ruling_by_precedent_shows_them_in_japanese_on_a_phone(enter, magi):
    await taught(magi, "triage")
    result = await magi.client.ask(ticket("billing", 500), council="triage")
    await magi.http.post(f"/api/v1/cases/{result.case_id}/label", json={"right": False})
    options = {"color_scheme": "dark", "locale": "ja-JP", "viewport": PHONE}
    console = await enter(f"cases/{result.case_id}", **options)
    await expect(console.ruling).to_contain_text("先例により判定")
    await expect(console.ruling.locator(".cited li", has_text="取り込み")).to_have_count(10)
    assert (await console.turn.locator(".seat").count(), await console.flaws()) == (0, [])

    await console.page.goto(f"{magi.url}/#/trust/triage")
    await expect(console.card("誰が判定したか")).to_have_text(
        re.compile("先例 100%.*1件中1件が誤り", re.S)
    )
    assert await console.flaws() == []
    await console.link("先例").click()
    await console.page.get_by_role("searchbox").fill(ticket("support", 7))
    await console.page.keyboard.press("Enter")
    nearest = console.page.locator(".deed").first
    await expect(nearest).to_contain_text("support類似度100%")
    words = await nearest.locator("b").first.inner_text()
    assert await console.flaws() == []
    await nearest.get_by_role("button").click()
    await console.page.get_by_role("dialog").get_by_role("button", name="削除").click()
    await expect(nearest).not_to_contain_text(words)

    await console.page.goto(f"{magi.url}/#/trust/triage")
    await console.page.get_by_role("link", name="件の先例で較正").click()
    await console.page.get_by_label("誤り率の上限").fill("20")
    await console.button("較正する").click()
    await ends(console, "完了")
    await expect(console.page.locator(".callout").last).to_contain_text("ポリシーを適用しました")
    assert await console.flaws() == []


async def test_each_person_is_offered_only_what_they_may_do(enter, magi):
    async def key_with(scope):
        made = await magi.http.post("/api/v1/keys", json={"owner": f"{scope}er", "scopes": [scope]})
        return made.json()["key"]

    asker = await enter("trust/batches/edit", await key_with("ask"))
    await expect(asker.page.get_by_text("An admin can calibrate")).to_be_visible()
    await expect(asker.page.locator("main").get_by_role("button")).to_have_count(0)
    await expect(asker.link("Edit")).to_have_count(0)
    await asker.page.goto(f"{magi.url}/#/jobs?kind=calibration&council=batches")
    await asker.page.get_by_label("Sheet (CSV").set_input_files(sheet([30, 31]))
    await asker.page.get_by_label("Cost cap").press("Enter")
    await ends(asker)
    await expect(asker.page.locator(".callout")).to_contain_text("too few labels")

    reader = await enter("jobs", await key_with("read-all"))
    await reader.rows.filter(has_text="from asker").click()
    await expect(reader.page.locator(".callout")).to_contain_text("too few labels")
    await expect(reader.page.locator("main").get_by_role("button")).to_have_count(0)


async def test_a_sheet_in_another_encoding_is_read_once_that_is_chosen(enter, magi):
    console = await enter("jobs?kind=batch&council=batches", viewport=PHONE)
    content = "担当,question\n花子,返金 after 3 days?\n".encode("shift_jis")
    await upload(console, {"name": "a.csv", "mimeType": "text/csv", "buffer": content}, "Run")
    await ends(console, "Failed")
    await expect(console.page.get_by_role("alert")).to_contain_text("line 1 is not UTF-8")
    await console.page.get_by_role("combobox", name="Encoding").select_option("shift_jis")
    await follow(console, "Run again")
    await expect(console.card("Rulings")).to_contain_text("No model sees these columns: 担当.")
    assert "返金" in magi.model.calls[0].prompt
    assert await console.flaws() == []


async def test_cases_that_failed_are_not_listed_as_finished_or_decided(enter, magi):
    magi.model.script = lambda seen: (
        by_the_days(seen) if "after 1 " in seen.prompt else Reply(status=400)
    )
    console = await enter("jobs?kind=evaluation&council=failing", viewport=PHONE)
    await console.page.get_by_label("Sheet (CSV").set_input_files(sheet(range(1, 4)))
    await console.button("Evaluate").press("Enter")
    await ends(console)
    await expect(console.page.locator("main :focus, main:focus")).to_have_count(1)
    await console.link("Jobs").click()
    await expect(console.rows.first).to_contain_text("Failed 2")
    assert await console.flaws() == []
    await recorded(magi.http)
    await console.page.goto(f"{magi.url}/#/trust/failing")
    await expect(console.card("Who decides")).to_contain_text("Council 100% (1)")
