"""What MAGI itself says is in Japanese too."""

from pathlib import Path
from typing import get_args

import pytest
import yaml
from playwright.async_api import expect

from magi_shared.contract.errors import AbstentionCode, RefusalCode
from testbed.scripted_model import Reply
from tests.console.driver import PHONE

pytestmark = pytest.mark.xdist_group("console")

SERVICES = Path(__file__).parents[2] / "services"
UNTRANSLATED = """async ([texts, codes]) => {
    const { stock, words } = await import("/static/js/i18n/language.js");
    return [
        ...texts.filter((text) => stock(text) === text),
        ...codes.filter((code) => !words.value.problems[code]),
    ];
}"""


def built_in_texts():
    for file in SERVICES.glob("persona/*/config/agents/*.yaml"):
        agent = yaml.safe_load(file.read_text("utf-8"))
        yield agent["role"]
        if file.stem in ("melchior", "balthasar", "casper"):
            yield agent["role_description"]
    for file in SERVICES.glob("gatekeeper/*/councils/*.yaml"):
        yield yaml.safe_load(file.read_text("utf-8"))["description"]


async def test_a_phone_in_japanese_has_no_english_to_read_and_links_fit_for_a_thumb(visit, magi):
    magi.model.script = lambda _: Reply(status=401)
    console = await visit(magi.url, locale="ja-JP", viewport=PHONE)
    page = console.page
    await console.ask("出荷すべきか？", until="失敗")
    await expect(console.seat("MELCHIOR")).to_contain_text("科学者")
    for failure in (console.turn.get_by_role("alert"), console.seat("CASPER")):
        await expect(failure).to_contain_text("キーが正しいか確かめてください")
        await expect(failure).not_to_contain_text("ANTHROPIC_API_KEY")
    await console.seat("CASPER").get_by_text("英語の原文").click()
    await expect(console.seat("CASPER")).to_contain_text("ANTHROPIC_API_KEY")

    for link in await page.get_by_role("navigation").get_by_role("link").all():
        box = await link.bounding_box()
        assert min(box["width"], box["height"]) >= 44

    await console.link("設定").click()
    await page.get_by_placeholder("論理、根拠、データ").wait_for()
    texts, codes = list(built_in_texts()), [*get_args(AbstentionCode), *get_args(RefusalCode)]
    assert len(texts) > 20
    assert await page.evaluate(UNTRANSLATED, [texts, codes]) == []
