import re

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.xdist_group("console")


async def test_two_tabs_share_their_settings(console, model):
    await console.link("Settings").click()
    other = await console.second_tab()
    await other.card("CASPER-3").wait_for()
    await console.type(console.card("CASPER-3").get_by_label("Role"), "Auditor")
    await expect(other.card("CASPER-3").get_by_label("Role")).to_have_value("Auditor")
    await other.type(other.card("MELCHIOR-1").get_by_label("Role"), "Sceptic")

    await console.page.reload()
    await expect(console.page.get_by_label("Role").first).to_have_value("Sceptic")
    await expect(console.page.get_by_label("Role").last).to_have_value("Auditor")


async def test_a_setting_past_its_limit_is_refused_in_the_form_and_blocks_no_question(console):
    page, casper = console.page, console.card("CASPER-3")
    saved_before = '{"melchior": {"thinking_budget_tokens": 100000}}'
    await page.evaluate("text => localStorage['magi.v1.settings'] = text", saved_before)
    await page.reload()
    await console.link("Settings").click()
    await casper.get_by_label("Extended thinking").check()
    await console.type(casper.get_by_label("Thinking budget"), "100000")
    await expect(casper.get_by_role("alert")).to_contain_text("whole number from 0 to 64,000")
    await casper.get_by_label("Extended thinking").uncheck()
    await casper.get_by_label("Role").focus()
    await page.keyboard.insert_text("Pasted. " * 30)
    await expect(casper.get_by_label("Role")).to_have_value("Pasted. " * 30)
    await expect(casper.get_by_role("alert").first).to_contain_text("over 200 characters")

    models = await casper.get_by_role("option").all_inner_texts()
    assert len(models) == len({text.split()[0] for text in models}) == 3
    await expect(page.get_by_role("main")).to_contain_text("MAGI_MODELS")

    await console.link("Ask").click()
    async with page.expect_request("**/api/v1/cases") as sent:
        await console.ask("Think it over?", until="Approved")
    assert (await sent.value).post_data_json["agent_configs"] == {}


async def test_a_named_council_is_shown_and_stays_with_its_conversation(visit, server):
    console = await visit(f"{server.url}/#/settings")
    composer = console.page.locator(".composer")
    await console.type(console.card("CASPER-3").get_by_label("Role"), "Auditor")
    await expect(console.page.get_by_role("main")).to_contain_text("default council")
    await console.link("Ask").click()
    await console.choose(Council="tool-guard")
    await console.ask("Merge the spelling fix?", until="Approved")
    await console.page.reload()
    await expect(composer).to_contain_text(re.compile("Council: tool-guard.*Settings do not apply"))
    await console.page.get_by_role("radio", name="Follow-up").check()
    await expect(composer).not_to_contain_text("Custom settings")

    await console.link("New conversation").click()
    await console.ask("Take Friday off?", mode="Judge", until="Approved")
    await expect(console.seat("CASPER")).to_contain_text("Auditor")
    await expect(console.page.get_by_role("main")).not_to_contain_text("tool-guard")
