"""Choices, rubrics and stages, from the composer to a person's word on the ruling."""

import json
import re
from functools import partial

import pytest
from playwright.async_api import expect

from testbed.scripted_model import Reply, vote
from tests.console.driver import MARKUP, PHONE, recorded

pytestmark = pytest.mark.xdist_group("console")

MARKED_OPTION = "<img src=/planted><i>Coffee</i>"
PERSONAS = ("MELCHIOR", "BALTHASAR", "CASPER")


def filling(key, *answers):
    """Each persona gives its answer in turn, and None fails."""

    def script(seen):
        if (answer := answers[PERSONAS.index(seen.persona)]) is None:
            return Reply(status=401)
        return vote(analysis=f"{seen.persona} read the logs.", **{key: answer})

    return script


choosing, scoring = partial(filling, "choice"), partial(filling, "scores")


async def test_a_choice_goes_from_the_composer_through_a_split_to_a_persons_pick(visit, server):
    server.model.script = choosing("P2", "P1", "P2")
    question = "What severity is this incident: P1, P2, P3 or P4?"
    console = await visit(server.url)
    await console.box.fill(question)
    await console.button("Make it a choice").click()
    await expect(console.page.get_by_label("Choose from")).to_have_value("P1\nP2\nP3\nP4")
    await console.choose(**{"If the vote is split": "Ask a person"})
    assert await console.flaws() == []
    await console.ask(question, until="Waiting for a person")

    sides = [re.compile("P2 · 2.*MELCHIOR-1.*CASPER-3"), re.compile("P1 · 1.*BALTHASAR-2")]
    await expect(console.turn.locator(".side")).to_have_text(sides)
    await expect(console.turn).to_contain_text("it would be: P2")
    await expect(console.button("Approve")).to_have_count(0)
    await expect(console.button("Choose")).to_be_disabled()
    assert await console.flaws() == []

    other = await visit(f"{server.url}/#/inbox")
    card = other.card(question)
    await card.get_by_text("Analysis").last.click()
    await expect(card).to_contain_text("BALTHASAR read the logs.")
    await card.get_by_label("Reason").fill("Only staff are affected.")
    for key in ("Tab", "P", "3", "Tab", "Enter"):
        await other.page.keyboard.press(key)
    await expect(card.get_by_role("status")).to_contain_text("Chosen: P3")

    for _ in ("as it happens", "after a reload"):
        await expect(console.outcome).to_have_text("P3")
        for text in ("選択P3", "count was: P2", "Only staff are affected."):
            await expect(console.ruling).to_contain_text(text)
        await expect(console.seat("CASPER")).to_contain_text("CASPER read the logs.")
        await console.page.reload()
    result = await server.client.result(console.page.url.rpartition("/")[2])
    assert (result.final.choice, result.approved) == ("P3", False)


async def test_an_ordered_choice_takes_the_median_and_the_next_question_is_plain(visit, server):
    server.model.script = choosing("30", "10", "20")
    console = await visit(server.url)
    await console.button("Ballot").click()
    await expect(console.page.get_by_role("radio", name="Choice", exact=True)).to_be_focused()
    await console.page.keyboard.press("ArrowRight")
    await console.choose(Rule="Median")
    await console.box.fill("How many days?")
    await console.box.press("Enter")
    await expect(console.page.get_by_label("Choose from")).to_be_focused()
    await console.page.keyboard.type("30: A month\n20\n20")
    await console.box.press("Enter")
    await expect(console.page.get_by_role("alert")).to_contain_text("there twice")

    await console.page.get_by_label("Choose from").fill("30: A month\n20\n10")
    await console.page.route("**/api/v1/cases", lambda route: route.abort(), times=1)
    await console.ask("How many days?", until="Not sent")
    await console.button("Edit the question").click()
    await expect(console.page.get_by_label("Choose from")).to_have_value("30: A month\n20\n10")
    await console.ask("How many days?", until="20")
    await console.turn.get_by_text("Ordered choice · 3 options").click()
    await expect(console.turn.locator(".terms li")).to_have_text(["30A month", "20", "10"])

    server.model.script = lambda _: vote()
    await console.ask("Go ahead?", until="Approved")


async def test_a_choice_that_fails_is_retried_with_its_options_and_debated(visit, server):
    server.model.script = choosing(MARKED_OPTION, "Tea", None)
    console = await visit(server.url, viewport=PHONE)
    await console.button("Ballot").click()
    await console.page.get_by_label("Choose from").fill(f"Tea\n{MARKED_OPTION}")
    await console.choose(**{"If the vote is split": "Debate"})
    await console.ask("What shall we serve?", until="Failed")
    await expect(console.ruling).to_contain_text("Held")
    assert await console.flaws() == []

    first, second = choosing(MARKED_OPTION, "Tea", "Tea"), choosing("Tea", "Tea", "Tea")
    server.model.calls.clear()
    server.model.script = lambda seen: (first if len(server.model.calls) <= 3 else second)(seen)
    await console.button("Retry").click()
    await expect(console.outcome).to_have_text("Tea")
    await expect(console.seat("MELCHIOR")).to_contain_text(f"Changed from {MARKED_OPTION}")
    assert await console.flaws() == []


async def test_a_rubric_is_written_and_scored_in_japanese_on_a_phone(visit, server):
    server.model.script = scoring({"正確さ": 9, "簡潔さ": 2}, {"正確さ": 7, "簡潔さ": 4}, None)
    console = await visit(server.url, viewport=PHONE, locale="ja-JP", color_scheme="dark")
    page = console.page
    await console.button("投票形式").click()
    await page.get_by_role("radio", name="採点").check()
    for label, text in {"基準": "正確さ", "最低点": "0", "最高点": "10", "重み": "3"}.items():
        await page.get_by_label(label, exact=True).fill(text)
    for name in ("余計", "簡潔さ", ""):
        await console.button("基準を追加").click()
        await expect(page.get_by_label("基準", exact=True).last).to_be_focused()
        await page.keyboard.insert_text(name)
    await console.button("基準2を取り除く").click()
    await expect(console.button("基準を追加")).to_be_focused()
    await page.get_by_label("合格点").clear()
    await page.keyboard.type("0.55")
    await console.box.fill("書きかけ")
    await page.get_by_label("合格点").press("Enter")
    await page.reload()
    await expect(page.get_by_label("合格点")).to_have_value("0.55")
    assert await console.flaws() == []

    await console.ask("この回答を採点してください", until="承認")
    medians = [re.compile(r"正確さ3\s*8 / 10"), re.compile(r"簡潔さ1\s*3 / 5")]
    await expect(console.ruling.locator("tbody tr")).to_have_text(medians)
    await expect(console.ruling.locator(".tally li")).to_have_text(
        ["0.725得点", "0.55合格点", "1棄権"]
    )
    await expect(console.seat("MELCHIOR")).to_contain_text("正確さ9 / 10It earns 9.")
    assert await console.flaws() == []


async def test_a_choosing_council_is_audited_and_marked(visit, server):
    server.model.script = choosing("P2", "P2", "P2")
    first = await server.client.ask("How bad is the slow login?", council="triage")
    fit = {"max_error": 0.1, "confidence": 0.9, "cases": 200, "covered": 150, "errors": 3}
    fit |= {"council_sha256": first.final.council.sha256, "threshold": {"agreement": 1}}
    policy = {"fit": fit, "audit_rate": 1}
    (await server.http.put("/api/v1/councils/triage/policy", json=policy)).raise_for_status()

    console = await visit(server.url)
    await console.button("Ballot").click()
    await console.choose(Council="triage")
    await expect(console.page.get_by_text("has its own ballot: Ordered choice")).to_be_visible()
    await console.ask("How bad is the outage?", until="P2")

    await console.page.goto(f"{server.url}/#/cases/{first.case_id}")
    await expect(console.turn).to_contain_text("slow login")
    await console.page.get_by_text("Was this ruling right?").click()
    await console.button("Right").click()
    await expect(console.turn).to_contain_text("Marked “Right” by local")
    await console.page.get_by_label("It should have been").select_option("P4")
    await console.button("Wrong").click()
    await expect(console.turn).to_contain_text("Marked “Should be P4” by local")

    await console.page.goto(f"{server.url}/#/inbox")
    audit = console.card("How bad is the outage?")
    await audit.get_by_label("It should have been").select_option("P1")
    assert await console.flaws() == []
    await audit.get_by_role("button", name="Wrong").click()
    await expect(audit.get_by_role("status")).to_contain_text("Marked wrong")
    await console.link("Trust").click()
    await expect(console.card("triage")).to_contain_text(re.compile("100%Bound 10%.*1 of 1"))


async def test_a_later_stage_sits_only_when_it_is_needed(visit, server):
    console = await visit(server.url)
    await console.choose(Council="thrifty")
    await console.ask("Renew the lease?", until="Approved")
    for _ in ("as it happens", "after a reload"):
        await expect(console.seat("CASPER")).to_contain_text("Not asked")
        await expect(console.ruling).to_contain_text("Not asked: CASPER-3")
        await console.page.reload()
    await console.ask("Buy the building? [MELCHIOR:reject]", until="Approved")
    await expect(console.seat("CASPER")).to_contain_text("Approve")
    await expect(console.turn).not_to_contain_text("Not asked")


async def test_json_is_shown_as_it_reads_and_metadata_finds_its_cases(visit, server):
    context = {"id": 2**63 + 1, "chat": [{"said": f'One "line"\n{MARKUP}'}], "paid": False}
    tagged = {"repo": "shop, front", "pr": "7"}
    asked = await server.client.ask("Refund it?", context=context, metadata=tagged)
    server.model.script = choosing("P3", "P3", "P3")
    await server.client.ask("Rate it", options=["P3", "P4"], metadata=tagged | {"pr": "8"})
    server.model.script = lambda _: vote()
    zero = await server.client.ask("Zero?", context=0, council="thrifty", metadata=tagged)
    await recorded(server.http)

    console = await visit(f"{server.url}/#/cases/{zero.case_id}", viewport=PHONE)
    await console.turn.get_by_text("Context").click()
    await expect(console.turn.locator(".material")).to_have_text("0")
    await console.page.goto(f"{server.url}/#/cases/{asked.case_id}")
    await expect(console.turn).to_contain_text("Refund it?")
    await console.turn.get_by_text("Context").click()
    shown = [str(2**63 + 1), f'One "line"\n{MARKUP}', "false"]
    await expect(console.turn.locator(".material pre")).to_have_text(shown)
    assert await console.flaws() == []

    await console.link("repo=shop, front").click()
    rows = ["Zero.*Council: thrifty", "Rate it.*P3.*pr=8", "Refund it.*pr=7"]
    await expect(console.rows).to_have_text(list(map(re.compile, rows)))
    assert await console.flaws() == []
    await console.page.get_by_label("Metadata").fill("repo=shop, front pr = 7")
    await expect(console.rows).to_have_text([re.compile("Zero"), re.compile("Refund it")])
    await console.page.get_by_role("combobox", name="Council").select_option("thrifty")
    await expect(console.rows).to_have_text([re.compile("Zero")])
    await console.page.reload()
    await expect(console.page.get_by_role("combobox", name="Council")).to_have_value("thrifty")
    assert len(json.loads((await console.download("JSON")).read_text())) == 1


ALTERNATIVES = {
    "Should we use Postgres or MySQL?": ["Postgres", "MySQL"],
    "Should we ship today or wait until Monday?": ["ship today", "wait until Monday"],
    "Which is safer, a lock, a queue, or a retry?": ["a lock", "a queue", "a retry"],
    "The build is slow. Bazel vs. Buck?": ["Bazel", "Buck"],
    "Which team should own this?": [],
    "深刻度はP1、P2、P3のどれですか？": ["P1", "P2", "P3"],
    "犬と猫のどちらを飼うべきか？": ["犬", "猫"],
    "RustかGoか？": ["Rust", "Go"],
    "Should we ship or not?": None,
    "When the tests pass, should we merge?": None,
    "It is red or flaky. Should we merge?": None,
    "Should we require Node 20 or later?": None,
    "課金サービスをRustで書き直すべきか？": None,
    "金曜に出すべきかどうか？": None,
}
OPTION_LISTS = {
    "P1, P2,P3": ["P1", "P2", "P3"],
    "- Tea: hot, sweet\r\n\r\n- Coffee\r\n": ["Tea", "Coffee"],
    "1. 10:30\n2. -1\n3. https://example.org": ["10:30", "-1", "https://example.org"],
    "・高：至急\n・低": ["高", "低"],
    "P1\tFrom a spreadsheet\nP2\t": ["P1", "P2"],
}


async def test_questions_and_options_are_read_as_people_type_them(console):
    read = """async ([questions, lists]) => {
        const { alternativesIn } = await import("/static/js/model/alternatives.js");
        const { readOptions } = await import("/static/js/model/ballot.js");
        const names = (list) => readOptions(list).map(({ name }) => name);
        return [questions.map(alternativesIn), lists.map(names)];
    }"""
    found, names = await console.page.evaluate(read, [list(ALTERNATIVES), list(OPTION_LISTS)])
    assert dict(zip(ALTERNATIVES, found, strict=True)) == ALTERNATIVES
    assert dict(zip(OPTION_LISTS, names, strict=True)) == OPTION_LISTS
