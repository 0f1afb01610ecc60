import csv
import io
import json
import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from magi_gateway.export import FORMATS
from magi_gateway.export.exported import Exported
from testbed.archive import claim, decided

MARKS = [
    *"=+-@＝;,\"'\t\r\n \\`*_#>|~!&\0\u2028a語",
    *("\n\n", "    ", "1. ", "```", "---", "===", "<img src=x>", "<!--", "&amp;", "[a]: b"),
    *("![a](http://x.test/a.png)", "<http://x.test>", "www.x.test", "## Ruling", "|-|-|"),
]
awkward = st.lists(st.sampled_from(MARKS), max_size=12).map("".join).filter(str.strip)


def result_saying(text):
    result = decided(claim("-1_a_", text), reasoning=text).result
    said = {"notice": text, "responses": {"casper": text}, "response": text, "context": text}
    return Exported(**dict(result) | said | {"metadata": {"key": text}})


def rows(result, **dialect):
    table = FORMATS["csv"].one(result).encode().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(table, newline=""), **dialect))


def test_csv_has_a_row_for_the_case_and_the_mark_that_excel_needs():
    result = Exported(**dict(decided(claim("one", '灯台, "白"\nで?'), approvals=2).result))
    row = dict(zip(*rows(result), strict=True))

    assert FORMATS["csv"].one(result).encode().startswith(b"\xef\xbb\xbfcase_id,")
    assert row["question"] == '灯台, "白"\nで?'
    assert (row["verdict"], row["label"], row["split"]) == ("approved", "承認", "True")
    assert (row["casper_verdict"], row["casper_said"]) == ("reject", "It is sound.")
    assert (row["cost_usd"], row["error"]) == ("0.0123", "")


@given(awkward)
@example("=1+1")
@example("a;=1+1")
@example("a,\n=1+1")
def test_no_cell_is_a_formula_whatever_separator_the_spreadsheet_expects(text):
    for delimiter in ",;\t":
        cells = [cell for row in rows(result_saying(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]


def test_a_cell_too_long_for_excel_is_cut_and_says_so():
    question = dict(zip(*rows(result_saying("😀" * 20_000)), strict=True))["question"]

    assert len(question.encode("utf-16-le")) // 2 < 32_767
    assert "cut" in question


def tokens(result):
    return MarkdownIt().enable(["table", "strikethrough"]).parse(FORMATS["markdown"].one(result))


@given(awkward)
def test_markdown_keeps_what_was_written_as_text(text):
    def outline(found):
        return [token.type for token in found if not token.type.startswith(("para", "inline"))]

    found = tokens(result_saying(text))
    parts = [part for token in found for part in token.children or ()]

    assert outline(found) == outline(tokens(result_saying("plain")))
    assert {part.type for part in parts} <= {"text", "hardbreak", "strong_open", "strong_close"}
    shown, written = "".join(part.content for part in parts), text.replace("\0", "\ufffd")
    for lead in ("Notice:", "Question", "Answer"):
        assert lead + re.sub(r"\s", "", written) in re.sub(r"[\s\u200b]", "", shown)


@given(awkward)
def test_json_keeps_everything(text):
    result = result_saying(text)

    assert json.loads(FORMATS["json"].one(result)) == result.model_dump(mode="json")
