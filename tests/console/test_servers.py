"""Servers that are not the ordinary one."""

import httpx2
import pytest
from playwright.async_api import expect

from magi._runtime.stack import demo_stack
from magi_shared.settings import Settings
from tests.console.driver import recorded

pytestmark = pytest.mark.xdist_group("console")


async def test_with_no_usable_model_and_no_recorder_it_says_what_is_wrong(visit, deploy, tmp_path):
    broken = tmp_path / "broken.gguf"
    broken.write_text("not a model")
    magi = await deploy("gateway", "persona", model=f"local:{broken}")
    console = await visit(magi.url)
    for text in ("no usable model", "broken.gguf", "ANTHROPIC_API_KEY"):
        await expect(console.page.locator(".callout")).to_contain_text(text)

    await console.link("History").click()
    await expect(console.page.get_by_role("alert")).to_contain_text("recorder")


async def test_the_first_key_brings_a_sign_in_and_revoking_it_signs_out(visit, deploy):
    magi = await deploy()
    console = await visit(magi.url)
    page = console.page
    await console.box.wait_for()
    made = await magi.http.post("/api/v1/keys", json={"owner": "ops", "scopes": ["admin"]})
    key = made.json()

    async def sign_in(secret):
        await page.get_by_label("API key").fill(secret)
        await console.button("Sign in").click()

    await sign_in("a-wrong-key")
    await expect(page.get_by_role("alert")).to_contain_text("did not accept")
    await sign_in(key["key"])
    await console.button("Sign out").click()
    await sign_in(key["key"])
    await console.ask("Does the key reach the socket?", until="Approved")

    bearer = {"Authorization": f"Bearer {key['key']}"}
    await magi.http.delete(f"/api/v1/keys/{key['id']}", headers=bearer)
    await expect(page.get_by_role("alert")).to_contain_text("did not accept")
    await expect(console.turns).to_have_count(0)


async def test_the_demo_is_labelled_on_every_screen_and_takes_no_question(visit):
    async with demo_stack(Settings(port=0, nats_port=0)) as demo:
        async with httpx2.AsyncClient(base_url=demo.server.url, trust_env=False) as http:
            await recorded(http)
        console = await visit(demo.server.url)

        async def expect_a_replay():
            await expect(console.page.get_by_role("banner")).to_contain_text("recorded earlier")
            await expect(console.box).to_have_count(0)

        await console.rows.first.wait_for()
        await expect_a_replay()
        await console.link("History").click()
        await expect_a_replay()
        await console.rows.first.click()
        await expect(console.outcome).to_have_text("In session")
        await expect(console.seat("MELCHIOR").get_by_role("group")).to_be_visible()
        await expect_a_replay()
