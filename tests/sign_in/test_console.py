"""People sign in to the console, in a real browser, through a real provider."""

import re
from contextlib import suppress
from functools import partial

import pytest
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import expect

from tests.console.driver import PHONE, Console
from tests.gateway.test_access import holding
from tests.sign_in.conftest import ADMIN_KEY
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("sign-in")

DEPLOY = "Deploy build 7 to production? [CASPER:reject]"
SINGLE_SIGN_ON = "Continue with single sign-on"


async def sign_in(console, subject):
    await console.link(SINGLE_SIGN_ON).click()
    await console.page.get_by_placeholder("sub").fill(subject)
    await console.button("Authorize").click()


@pytest.fixture
def signed_in(visit, magi):
    async def signed_in(subject, url=magi.url, **options):
        console = await visit(url, **options)
        await sign_in(console, subject)
        await expect(account(console)).to_have_text(f"Signed in as {subject}@example.com")
        return console

    return signed_in


def account(console):
    return console.button(re.compile("^Signed in as"))


async def another_tab(console):
    page = await console.page.context.new_page()
    await page.goto(console.page.url)
    await account(tab := Console(page)).wait_for()
    return tab


async def test_a_deploy_takes_two_people_and_the_asker_is_not_one_of_them(magi, signed_in):
    asker = await signed_in("asker")
    await asker.choose(Council="deploy")
    await asker.ask(DEPLOY)
    await expect(asker.turn).to_contain_text("You asked for this, so someone else must decide it")
    await expect(asker.button("Approve")).to_have_count(0)
    case = f"/api/v1/cases/{asker.page.url.rpartition('/')[2]}"
    ruling = {"verdict": "approve", "reason": "It is mine."}
    tried = await asker.page.request.post(
        f"{magi.url}{case}/ruling", data=ruling, headers={"Origin": magi.url}
    )
    assert (tried.status, "You asked for this" in await tried.text()) == (403, True)

    async def result():
        return (await magi.http.get(case, headers=holding(ADMIN_KEY))).json()

    async def approve(subject):
        # The link that a notification carries, followed while signed out.
        console = await signed_in(subject, asker.page.url)
        assert console.page.url == asker.page.url
        await console.page.get_by_label("Reason").fill(f"Checked by {subject}.")
        await console.button("Approve").click()
        return console

    await expect((await approve("ann")).turn).to_contain_text("1 of 2 have signed")
    assert (await result())["status"] == "waiting"
    await approve("bob")

    await expect(asker.outcome).to_have_text("Approved")
    both = r"ann@example.com \(oidc-\w+\) and bob@example.com \(oidc-\w+\)"
    await expect(asker.ruling).to_contain_text(re.compile(both))
    assert re.fullmatch(both, (await result())["final"]["by"])


async def session_storage(tab):
    with suppress(PlaywrightError):  # The tab may be reloading.
        return await tab.page.evaluate("JSON.stringify(sessionStorage)")


async def test_signing_out_reaches_every_tab_and_leaves_nothing_for_the_next_person(signed_in):
    first = await signed_in("ann")
    second = await another_tab(first)
    for tab in (first, second):
        await tab.box.fill("A private draft")
    await first.link("Settings").click()
    await first.page.get_by_role("textbox").first.fill("Ann's own prompt")

    await first.button("Sign out").click()
    for tab in (first, second):
        await expect(tab.link(SINGLE_SIGN_ON)).to_have_attribute("href", re.compile("afresh=true"))
        assert "private" not in await eventually(partial(session_storage, tab))
    await sign_in(first, "bob")
    for tab in (first, second):
        await expect(account(tab)).to_contain_text("bob@")
        await expect(tab.box).to_have_value("")
    await second.link("Settings").click()
    await expect(second.page.get_by_role("textbox").first).not_to_have_value("Ann's own prompt")


async def test_after_a_revocation_a_draft_waits_for_its_author_and_nobody_else(magi, signed_in):
    console = await signed_in("dev")
    await console.box.fill("Half a thought")

    for subject, draft in (("dev", "Half a thought"), ("ann", "")):
        revoke = "/api/v1/sessions?person=dev@example.com"
        await magi.http.delete(revoke, headers=holding(ADMIN_KEY))
        await expect(console.page.get_by_role("main")).to_contain_text("Your session has ended")
        await sign_in(console, subject)
        await expect(account(console)).to_contain_text(f"{subject}@")
        await expect(console.box).to_have_value(draft)


async def test_someone_with_no_access_is_told_so_and_may_use_a_key(magi, visit):
    console = await visit(f"{magi.url}/#/history", viewport=PHONE)
    await sign_in(console, "visitor")
    await expect(console.page.get_by_role("alert")).to_contain_text("None of your groups")
    assert (console.page.url, await console.flaws()) == (f"{magi.url}/#/history", [])

    await console.page.get_by_text("Use a key instead").click()
    await console.page.get_by_label("API key").fill(ADMIN_KEY)
    await console.button("Sign in").click()
    await expect(account(console)).to_have_text("Signed in as admin")
    await expect(console.link("Audit")).to_be_visible()
    await console.page.set_viewport_size({"width": 1000, "height": 400})
    assert (await console.page.get_by_role("banner").bounding_box())["height"] < 60
    assert await console.flaws() == []


async def test_someone_who_may_only_approve_is_offered_no_way_to_ask(magi, signed_in):
    console = await signed_in("helper", viewport=PHONE)
    await expect(console.page).to_have_url(f"{magi.url}/#/inbox")
    for absent in (console.box, *map(console.link, ("Ask", "Audit", "Settings"))):
        await expect(absent).to_have_count(0)

    await account(console).click()
    await expect(console.page.locator("#account")).to_contain_text("Groupssupport")
    assert await console.flaws() == []
