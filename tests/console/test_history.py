import asyncio
import csv
import re

import pytest
from playwright.async_api import expect

from tests.console.driver import recorded

pytestmark = pytest.mark.xdist_group("console")


async def search(console, magi, text):
    await recorded(magi.http)
    await console.link("History").click()
    await console.page.get_by_role("searchbox").fill(text)
    await expect(console.page).to_have_url(re.compile(r"\?q="))


async def test_a_case_is_found_filtered_opened_exported_and_deleted(console, magi):
    await magi.client.ask("灯台を塗り直すべきか？")
    await magi.client.ask("灯台を売るべきか？ [MELCHIOR:reject] [CASPER:reject]")
    await magi.client.ask("Something else?")
    await search(console, magi, "灯台")
    await expect(console.rows).to_have_text([re.compile("売る"), re.compile("塗り直す")])

    await console.page.get_by_role("combobox", name="Ruling").select_option("Rejected")
    await expect(console.rows).to_have_text([re.compile("売る.*Split.*Rejected")])
    table = (await console.download("CSV")).read_text("utf-8-sig").splitlines()
    assert [row["question"][:5] for row in csv.DictReader(table)] == ["灯台を売る"]

    await console.rows.click()
    await expect(console.seat("CASPER")).to_contain_text("I weighed what could go wrong")
    assert "灯台を売るべきか" in (await console.download("Markdown")).read_text("utf-8")
    await console.page.go_back()
    await expect(console.page.get_by_role("searchbox")).to_have_value("灯台")

    await console.rows.click()
    await console.button("Delete").click()
    await console.page.keyboard.press("Escape")
    await expect(console.page.get_by_role("dialog")).to_have_count(0)
    await console.confirm("Delete")
    await expect(console.turns).to_have_count(0)
    await search(console, magi, "灯台")
    await expect(console.rows).to_have_text([re.compile("塗り直す")])

    await console.page.get_by_label("To", exact=True).fill("2001-01-01")
    await expect(console.page.get_by_text("No case matches.")).to_be_visible()


async def test_a_long_history_comes_a_page_at_a_time_and_back_finds_the_same_place(console, magi):
    await asyncio.gather(*(magi.client.ask(f"Paginate {number}?") for number in range(26)))
    await search(console, magi, "paginate")
    await expect(console.rows.filter(has_text="Paginate")).to_have_count(25)
    await console.page.get_by_text("25 shown").wait_for()
    await console.button("Show more").click()
    await expect(console.rows).to_have_count(26)
    await expect(console.button("Show more")).to_have_count(0)

    await console.rows.last.click()
    await expect(console.outcome).to_have_text("Approved")
    await console.page.go_back()
    await expect(console.rows).to_have_count(26)
    await expect(console.rows.last).to_be_focused()
    await expect(console.rows.last).to_be_in_viewport()
