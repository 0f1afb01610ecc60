"""Records and the inbox, with two people, a failing model and second thoughts."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from testbed.company import company
from testbed.deployment import deployed
from testbed.scripted_model import Reply, vote
from tests.console.driver import PHONE
from tests.inbox.owner import Owner

pytestmark = pytest.mark.xdist_group("console")


@pytest.fixture(scope="module")
async def own_server():
    async with deployed() as server:
        yield server


@pytest.fixture
def owner(own_server):
    own_server.model.script = company
    return Owner(own_server)


@pytest.fixture
def open_at(visit, own_server):
    return lambda page: visit(f"{own_server.url}/#/{page}", viewport=PHONE)


async def objection(console, label):
    """What the form says of a field when it is saved."""
    await console.button("Save").click()
    field = console.page.get_by_label(label)
    await expect(field).to_be_focused()
    return await field.evaluate("field => field.validationMessage")


async def test_a_search_keeps_every_letter(open_at):
    console = await open_at("records/notes")
    search = console.page.get_by_label("Search")
    # The box waits 150 ms for a pause, so these keys fall all around the moment that it searches.
    for pause, letter in enumerate(sought := "office wifi password"):
        await search.press_sequentially(letter, delay=140 + 2 * pause)
    await expect(console.page).to_have_url(re.compile(r"q=office\+wifi\+password$"))
    await expect(search).to_have_value(sought)


async def test_a_note_reads_as_it_was_typed(open_at, owner):
    typed = r"5*3*2, 2**3**4, (a+b)*c*d, 5~10 or 20~30, __init__.py, \\server\share"
    body = f"{typed} and *this*\n\n[todo]: call"
    note = await owner.post("records/notes", title="Sums", body=body)
    console = await open_at(f"records/notes/{note['id']}")
    await expect(console.page.locator(".prose p")).to_have_text(
        [f"{typed} and this", "[todo]: call"]
    )


async def test_a_form_objects_in_plain_words(open_at):
    console = await open_at("records/leads/new")
    field = console.page.get_by_label
    await console.type(field("Title"), "Acme")
    assert await objection(console, "Company") == "Fill this in."
    await field("Company").fill("Acme")
    for label, wrong, said in [
        ("Amount", "-5", "Give an amount from 0 to 1,000,000,000,000,000."),
        ("Currency", "$", "Give a currency's three letters, such as USD."),
        ("Champion", "x" * 1001, "This has 1,001 characters, and may have 1,000."),
        ("Next actions", "Call\n" * 51, "This has 51 lines, and may have 50."),
    ]:
        await field(label).fill(wrong)
        assert await objection(console, label) == said
        await field(label).fill("")

    await console.page.goto(console.page.url.replace("leads", "tasks"))
    await field("Title").fill("Paint")
    await field("Project").fill("the big one")
    assert "PROJ-1A2B3C4D" in await objection(console, "Project")

    await console.link("History").click()
    await field("From").fill("2026-03-02")
    await field("To", exact=True).fill("2026-03-01")
    await expect(console.page.get_by_text("The first day is after the last")).to_be_visible()
    await expect(console.page.get_by_role("alert")).to_have_count(0)


async def test_two_people_edit_one_lead_and_neither_loses_a_field(open_at, owner):
    lead = await owner.post("records/leads", title="Globex", company="Globex", next_actions=[])
    first = await open_at(f"records/leads/{lead['id']}")
    second = await first.second_tab()
    for console, label in [(first, "Champion"), (second, "Metrics")]:
        await console.button("Edit").click()
        await console.type(console.page.get_by_label(label), f"Our {label}")
        await console.page.get_by_label("Contact").fill(f"Desk of {label}")
    await first.button("Save").click()
    await expect(first.button("Edit")).to_be_visible()
    await second.button("Save").click()
    warning = await second.page.get_by_role("alert").inner_text()
    await second.button("Save").click()
    await expect(second.page.locator(".parts")).to_contain_text(
        re.compile("Our Metrics.*Our Champion")
    )
    assert "Contact: Desk of Champion" in warning


async def test_tasks_name_their_project_and_deleting_it_says_that_they_stay(open_at, owner):
    await owner.done("Project: Apollo")
    console = await open_at("records/tasks")
    await expect(console.rows.first).to_contain_text("Project: Apollo")
    await console.rows.first.click()
    await console.link("Apollo").click()
    await expect(console.rows).to_have_count(3)
    await console.button("Delete").press("Enter")
    await expect(console.page.get_by_role("dialog")).to_contain_text("These stay: Tasks (3)")
    await console.page.get_by_role("dialog").get_by_role("button", name="Delete").press("Enter")
    await expect(console.link("Tasks")).to_be_visible()
    await expect(console.page.get_by_role("main")).to_be_focused()
    await console.link("Tasks").click()
    await expect(console.rows.first).to_contain_text(re.compile(r"Project: PROJ-\w+ \(deleted\)"))
    assert await console.flaws() == []


async def test_an_input_goes_to_the_right_agent_after_all(open_at, owner):
    console = await open_at("inbox")
    await console.type(console.page.get_by_label("Input", exact=True), "Lead: lunch is at noon\n")
    await expect(console.page.get_by_text("Sent to HUNTER")).to_be_in_viewport()
    row = console.page.locator(".inputs li").first
    await expect(row).to_contain_text("I stored LEAD-")
    await row.get_by_text("Send it elsewhere").click()
    await row.get_by_label("Send it to").select_option("Information → KNOWLEDGE")
    assert await console.flaws() == []
    await console.confirm("Send there")
    await expect(row).to_contain_text(re.compile("Information → KNOWLEDGE.*Noted"))
    assert await owner.records("leads", q="lunch") == []


async def test_retry_in_two_tabs_answers_the_card_and_files_one_bug(open_at, own_server, owner):
    own_server.model.script = lambda seen: Reply(status=401) if seen.step == 2 else company(seen)
    item = await owner.done("Bug: it flickers")
    own_server.model.script = company
    first = await open_at(f"cases/{item['id']}")
    second = await first.second_tab()
    for console in (first, second):
        await console.button("Retry").dblclick()
        await expect(console.outcome).to_have_text("Answered")
    assert len(await owner.records("bugs", q="flickers")) == 1
    assert (await owner.get("waiting", kind="route"))["items"] == []
    assert first.page.url == second.page.url


async def test_a_double_click_on_retry_opens_one_case(open_at, own_server, owner):
    own_server.model.script = lambda seen: Reply(status=401)
    failed = await owner.post("cases?wait=true", question="Hello", mode="chat")
    own_server.model.script = company
    console = await open_at(f"cases/{failed['case_id']}")
    await console.button("Retry").evaluate(
        "b => [1, 2].forEach(detail => b.dispatchEvent(new MouseEvent('click', {detail})))"
    )
    await expect(console.outcome).to_have_text("Answered")
    await expect(console.turns).to_have_count(2)


async def test_work_that_stands_still_says_why(open_at, own_server, owner):
    gate = asyncio.Event()
    own_server.model.script = lambda seen: Reply("Done.", gate=gate)
    task = await owner.post("cases", question="Count", mode="task", agent="dashboard")
    console = await open_at(f"cases/{task['case_id']}")
    await expect(console.turn.locator(".activity")).to_have_text("Thinking")
    await owner.post("agents/dashboard/pause")
    await expect(console.turn.locator(".activity")).to_contain_text("DASHBOARD is paused")
    await expect(console.outcome).to_have_text("Paused")

    own_server.model.script = company
    await owner.put_in("A report")
    await console.page.goto(f"{own_server.url}/#/inbox")
    await expect(console.page.locator(".inputs li").first).to_contain_text("Paused")
    await console.page.goto(f"{own_server.url}/#/agents/dashboard")
    gate.set()
    await console.button("Resume").click()
    await expect(console.button("Pause")).to_be_visible()

    await owner.post("cases?wait=true", question="Resume qa", mode="task", agent="system")
    await console.link("History").click()
    await expect(console.rows.first).to_contain_text("Waiting for a person")


async def test_a_split_settled_elsewhere_stays_on_its_page_and_says_by_whom(
    open_at, own_server, owner
):
    own_server.model.script = lambda s: vote("reject" if s.persona == "CASPER" else "approve")
    case = await owner.post("cases?wait=true", question="Ship?", on_split="human")
    console = await open_at(f"cases/{case['case_id']}")
    await console.type(console.page.get_by_label("Reason"), "I thi")
    await owner.post(f"cases/{case['case_id']}/ruling", verdict="reject", reason="No")
    await expect(console.outcome).to_have_text("Rejected")
    await expect(console.page.locator(".waiting .settled")).to_contain_text("Rejectedby local")
    assert await console.flaws() == []
