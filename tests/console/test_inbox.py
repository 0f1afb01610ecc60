import re

import pytest
from playwright.async_api import expect

from testbed.company import company
from tests.console.driver import MARKUP

pytestmark = pytest.mark.xdist_group("console")


@pytest.fixture
async def console(visit, server):
    server.model.script = company
    return await visit(f"{server.url}/#/inbox")


async def put_in(console, text):
    await console.page.get_by_label("Input", exact=True).fill(text)
    await console.page.keyboard.press("Enter")


async def test_a_feature_request_becomes_a_prd_and_once_approved_a_projects_tasks(console):
    page = console.page
    await put_in(console, "A feature: export to CSV")
    todo = console.card("export to CSV")
    await expect(todo).to_contain_text(re.compile("As an accountant.*It holds every row", re.S))
    await expect(page.locator(".inputs")).to_contain_text("It waits for your approval")
    assert await console.flaws() == []
    await todo.get_by_role("button", name="Approve").click()
    await expect(todo.get_by_role("status")).to_contain_text("Approvedby local")

    await page.locator(".inputs").get_by_role("link", name=re.compile("^FEAT-")).click()
    await expect(page.locator("h1 + .row .badge")).to_have_text("Approved")
    await console.rows.filter(has_text="Active").click()
    tasks = [re.compile(f"^{title}.*To do$") for title in ("Design it", "Build it", "Test it")]
    await expect(console.rows).to_have_text(tasks)
    assert await console.flaws() == []

    await console.link("Its case").click()
    await page.get_by_text("Handoffs").click()
    await expect(page.locator(".timeline")).to_contain_text(re.compile("→ ORCHESTRATOR.*Completed"))

    await console.link("Agents").click()
    await expect(page.locator(".board [data-agent=PM]")).to_contain_text("Idle")
    await expect(page.locator(".timeline")).to_contain_text("ORCHESTRATOR")
    await expect(page.get_by_role("row", name=re.compile(r"^PM [\d,]+ \$0\.\d+"))).to_be_visible()
    await expect(page.locator(".chart rect").last).to_be_visible()
    assert await console.flaws() == []


async def test_a_doubtful_input_is_corrected_and_its_record_edited(console, server):
    page = console.page
    await put_in(console, f"Maybe a bug, from Acme {MARKUP}")
    route = console.card("Maybe a bug")
    for text in (MARKUP, "Taken for: Bug report (40%)", "Customer: Acme"):
        await expect(route).to_contain_text(text)
    assert await console.flaws() == []
    await route.get_by_label("Send it to").select_option("Sales lead → HUNTER")
    await console.button("Confirm").click()

    await page.locator(".inputs").get_by_role("link", name=re.compile("^LEAD-")).click()
    await expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    await expect(page.get_by_text("Unknown")).to_have_count(5)
    await console.button("Edit").click()
    await page.get_by_label("Champion").fill("Their CFO")
    await page.get_by_label("Status").select_option("Qualified")
    assert await console.flaws() == []
    await console.button("Save").click()
    await expect(page.get_by_text("Unknown")).to_have_count(4)

    await console.button("Edit").click()
    path = f"/api/v1/records/leads/{page.url.rpartition('/')[2]}"
    lead = (await server.http.patch(path, json={"contact": "Sales desk"})).json()
    assert (lead["status"], lead["meddic"]["champion"]) == ("qualified", "Their CFO")
    await page.get_by_label("Amount").fill("2")
    await console.button("Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("changed this record after you began")
    await console.button("Save").click()
    await expect(page.locator(".record")).to_contain_text("ContactSales deskAmount2")

    await console.link("Leads").click()
    await expect(console.rows).to_contain_text([MARKUP])
    await console.link("Notes").click()
    await console.link("New record").click()
    await page.get_by_label("Title").fill("Opening hours")
    await page.get_by_label("Body").fill("Nine to **five**")
    await console.button("Save").click()
    await expect(page.locator(".record strong")).to_have_text("five")
