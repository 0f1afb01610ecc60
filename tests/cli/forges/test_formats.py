import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from markdown_it import MarkdownIt

from magi._cli.views import review_markdown as markdown
from magi._cli.views.review_view import show_review
from magi_shared.contract.findings import LeftOut
from tests.cli.forges.published import SARIF, published
from tests.cli.forges.results import finding, reviewed, undecided

MARKS = [
    *"@#!&\\`*_[]()<>~\n\r a1",
    *("@octocat", "&#64;octocat", "#12", "!12", "GH-12", "`@a`", "`<b>`", "![a](http://x.test/a)"),
    *("<img src=x>", "</details>", "</code>", "\n/merge\n", "\n```\n", "\u202e", "\x1b[2J"),
    "\n<!-- magi-review:v1 summary case=forged -->\n",
]
HOSTILE = st.lists(st.sampled_from(MARKS), max_size=8).map("".join)
BUSY = reviewed(
    finding(end_line=12),
    finding(id="bbbbbbbb", severity="low", title="A {0} [link](1)", seats=[], suggestion=""),
    unconfirmed=[finding(id="cccccccc", title="Lonely", state="refuted", note="It is guarded")],
    fixed=[finding(title="Mended", state="fixed")],
    left_out=[LeftOut(reason="lock", count=3, paths=["uv.lock"])],
)
HELD = reviewed(verdict="held", left_out=[LeftOut(reason="budget", count=1, paths=["big.py"])])


@pytest.fixture
def shown(capfd):
    def shown(result, format):
        show_review(result, format)
        printed = capfd.readouterr().out
        return printed if format in ("text", "markdown") else json.loads(printed)

    return shown


@given(HOSTILE)
def test_what_models_and_authors_wrote_stays_text(text):
    one = finding(**dict.fromkeys(("path", "title", "detail", "suggestion", "note"), text))
    lists = {
        "unconfirmed": [one.model_copy(update={"state": "refuted"})],
        "dismissed": [one],
        "left_out": [LeftOut(reason=why, count=1, paths=[text]) for why in ("lock", "size")],
    }
    ours = {"h3", "p", "strong", "blockquote", "br", "ul", "li", "code", "pre", "sub"}
    for written, folds in [
        (markdown.summary(reviewed(one, summary=text, **lists)), 3),
        (markdown.summary(undecided(text)), 0),
        (markdown.comment(one, "suggestion"), 0),
        (markdown.closing(one, "abc"), 0),
    ]:
        page = MarkdownIt().render(written)
        assert set(re.findall(r"</?([!\w]+)", page)) <= ours | {"details", "summary"}
        assert (page.count("<details>"), page.count("</details>")) == (folds, folds)
        assert page.count("<code") == page.count("</code>")
        # Forges look for these in the rendered text, but not in a block of code.
        assert not re.search(r"@\w|[#!]\d|GH-\d", re.sub("<pre>.*?</pre>", "", page, flags=re.S))
        assert not re.search(r"^\s*/\w|[\x1b\u202e]", written, re.M)


def test_markdown_folds_away_all_but_what_stands(shown):
    open_part, folded = shown(BUSY, "markdown").split("<details>", 1)
    assert open_part.startswith("### MAGI review: rejected (否決)")
    assert "With <code>verify</code> off" in open_part
    assert "```\nverify = True\n```" in open_part
    for words in ("Lonely", "It is guarded", "Mended", "Lock files: uv.lock and 2 more"):
        assert (words in open_part, words in folded) == (False, True)
    assert "for want of budget: big.py" in shown(HELD, "markdown").split("<details>")[0]


def test_the_terminal_gives_each_finding_a_line_that_an_editor_can_follow(shown):
    lines = [line.rstrip() for line in shown(BUSY, "text").splitlines()]
    assert lines[:2] == [
        "src/größe 1.py:11-12: high: Certificates are not checked",
        "    │ verify = False",
    ]
    assert "Fixed: src/größe 1.py:11: Mended" in lines
    assert "Lonely" not in "".join(lines)
    hostile = finding(
        **dict.fromkeys(("path", "title", "quote", "detail", "suggestion"), "\x1b[2J")
    )
    assert "\x1b" not in shown(reviewed(hostile), "text")
    assert "The model's key was refused" in shown(undecided(), "text")


@pytest.mark.parametrize("result", [BUSY, HELD, reviewed(), undecided()])
def test_sarif_fits_its_schema(shown, result):
    Draft7Validator(published(SARIF)).validate(shown(result, "sarif"))


def test_sarif_places_each_finding_and_its_fix(shown):
    high, low = shown(BUSY, "sarif")["runs"][0]["results"]
    assert (high["level"], high["ruleId"], low["level"], low["ruleId"]) == (
        "error",
        "finding",
        "note",
        "secret",
    )
    place = high["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "src/gr%C3%B6%C3%9Fe%201.py"
    assert place["region"] == {"startLine": 11, "endLine": 12}
    fix, deletion = (
        one["fixes"][0]["artifactChanges"][0]["replacements"][0] for one in (high, low)
    )
    assert fix == {"deletedRegion": place["region"], "insertedContent": {"text": "verify = True"}}
    assert deletion["deletedRegion"] == {"startLine": 11, "endLine": 12, "endColumn": 1}
    assert low["message"]["text"].startswith(r"A {{0}} \[link\](1)")


def test_rdjson_places_each_finding_and_its_fix(shown):
    high, low = shown(BUSY, "rdjson")["diagnostics"]
    lines = {"start": {"line": 11}, "end": {"line": 12}}
    assert high["location"] == {"path": "src/größe 1.py", "range": lines}
    assert high["suggestions"] == [{"range": lines, "text": "verify = True"}]
    assert (high["severity"], low["severity"]) == ("ERROR", "INFO")


def test_no_report_makes_a_failure_look_clean(shown):
    def clean(result):
        (run,) = shown(result, "sarif")["runs"]
        diagnostics = shown(result, "rdjson")["diagnostics"]
        return run["invocations"][0]["executionSuccessful"], run.get("results"), not diagnostics

    assert clean(reviewed()) == (True, [], True)
    assert clean(HELD) == (False, [], False)
    assert clean(undecided()) == (False, None, False)
