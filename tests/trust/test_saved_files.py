"""Tables as spreadsheets, shells and people save them, and what a model is then asked."""

import json
import re
from datetime import date, timedelta
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from magi_shared.batch.questions import Questions
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import BatchOrder
from magi_shared.tables.writing import write_table
from tests.trust.cases import column, save

HEADER = ["question", "context"]
TEXTS = {
    "a.csv": "question,context\r\n{0},a\r\nNext?,{0}\r\n",
    "a.txt": "question\tcontext\r\n{0}\ta\r\nNext?\t{0}\r\n",
    "a.jsonl": '{{"question":"{0}","context":"a"}}\r\n{{"question":"Next?","context":"{0}"}}',
    "a.json": '[{{"question":"{0}","context":"a"}},\r\n{{"question":"Next?","context":"{0}"}}]',
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def opened(tmp_path):
    def opened(name, content=None, **order):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Questions.of(BatchOrder(file="file", **order), tmp_path / name)

    return opened


def asked(questions):
    """For each row, its question and context, or what is wrong with it."""
    requests = (questions.request(row, {}) for row in questions.table.rows())
    return [r if isinstance(r, str) else (r.question, r.context) for r in requests]


def workbook(*rows, merged=(), formats=None, name="a.xlsx"):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.save(name)
    return name


def rewritten(name, *changes):
    """As another program would have written its XML."""
    with ZipFile(name) as book:
        parts = {part: book.read(part).decode() for part in book.namelist()}
    for old, new in changes:
        [part] = [part for part, xml in parts.items() if re.search(old, xml)]
        parts[part] = re.sub(old, new, parts[part])
    with ZipFile(name, "w") as book:
        for part, xml in parts.items():
            book.writestr(part, xml)
    return name


def test_each_row_has_the_value_of_a_cell_that_is_merged_over_it(opened):
    rows = ["A?", "Frozen"], ["B?"], ["C?"], ["D?", "One"], [None, "Two"]
    assert asked(opened(workbook(HEADER, *rows, merged=["B2:B3", "A5:A6"]))) == [
        *(("A?", "Frozen"), ("B?", "Frozen"), ("C?", None), ("D?", "One"), ("D?", "Two"))
    ]


def test_cells_that_are_merged_for_their_looks_add_no_question(opened):
    rows = ["id", *HEADER], [], [1, "Tall?", "a"], [], ["A banner"], [2, "Wide?"]
    merged = "A1:A2", "B1:B2", "C1:D2", "A3:A4", "B3:B4", "C3:D4", "A5:D5", "B6:C6"
    found = asked(opened(workbook(*rows, merged=merged)))
    assert found == [("Tall?", "a"), "It has no question", ("Wide?", None)]


def test_a_cell_with_no_value_makes_its_row_invalid_if_it_is_read(opened):
    rows = ["A?", "=1+1"], ["B?", "#N/A"], ["=B2"], ["D?", "a", "#REF!", "=2+2"], ["E?", "=T(1)"]
    empty_text = r'<c r="B6">(<f>T\(1\)</f>)', r'<c r="B6" t="str">\1'
    unsaved, error, question, *fine = asked(opened(rewritten(workbook(HEADER, *rows), empty_text)))
    assert "B2 is a formula with no saved value" in unsaved
    assert "B3 shows #N/A" in error
    assert "A4 is a formula" in question
    assert fine == [("D?", "a"), ("E?", None)]
    assert "B2 shows #DIV/0!" in asked(opened("a.csv", "question,context\nA?,#DIV/0!\n"))[0]


def test_the_zero_that_a_library_puts_for_a_formula_is_not_its_value(opened):
    name = rewritten(workbook(HEADER, ["A?", "=1-1"]), (r"<v ?/>|<v></v>", "<v>0</v>"))
    assert "B2 is a formula with no saved value" in asked(opened(name))[0]
    assert asked(opened(rewritten(name, (' fullCalcOnLoad="1"', "")))) == [("A?", "0")]


SHOWN = [
    (0.15, "0%", "15%"),
    (501, "00000", "00501"),
    (-1234.5, '"$"#,##0.00', "-$1,234.50"),
    (45, '0" days"', "45 days"),
    (0.1 + 0.7, "General", "0.8"),
    (123456789012, "General", "123456789012"),
    (7, ";;;", "7"),
    (1e300, "0%", "1e+300"),
    (date(2026, 3, 4), "d mmm yyyy", "4 Mar 2026"),
    (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
    (timedelta(hours=30), "[h]:mm", "30:00"),
    ("One_x000D_\nTwo", "General", "One\nTwo"),
    ("a_x005F_x000D_b", "General", "a_x000D_b"),
    ("a_x0020_b", "General", "a_x0020_b"),
]


def test_a_model_is_given_what_the_sheet_shows(opened):
    formats = {f"B{row}": each[1] for row, each in enumerate(SHOWN, 2)}
    name = workbook(HEADER, *(["A?", each[0]] for each in SHOWN), formats=formats)
    assert [context for _, context in asked(opened(name))] == [each[2] for each in SHOWN]


def test_a_date_in_a_format_of_japanese_excel_is_a_date(opened):
    name = workbook(HEADER, ["A?", 46085], formats={"B2": "0.00"})
    japanese = rewritten(name, ('numFmtId="2"', 'numFmtId="31"'))
    assert asked(opened(japanese)) == [("A?", "2026-03-04")]


def test_text_that_looks_like_an_escape_comes_back_from_a_workbook(opened, tmp_path):
    write_table(tmp_path / "a.xlsx", HEADER, [{0: "A?", 1: "a_x000D_x000D_b"}])
    assert asked(opened("a.xlsx")) == [("A?", "a_x000D_x000D_b")]


@pytest.mark.parametrize(
    "header",
    [
        "Question,Context (optional)",
        "Question *,Context [if any]:",
        "Question (draft)\nquestion,context",
        "Question (required),CONTEXT（任意）",
    ],
)
def test_a_remark_in_a_heading_is_no_part_of_its_name(opened, header):
    found = asked(opened("a.csv", f"{header}\nA?,a\nB?,question\n"))
    assert found == [("A?", "a"), ("B?", "question")]


def test_of_headings_that_differ_by_a_remark_none_is_guessed(opened):
    assert asked(opened("a.csv", "question,Context (old),context\nA?,a,b\n")) == [("A?", "b")]
    with pytest.raises(Refusal, match=r"Context \(old\), Context \(new\)"):
        opened("a.csv", "question,Context (old),Context (new)\nA?,a,b\n")
    assert asked(opened("a.csv", context_column="context (new)")) == [("A?", "b")]


@pytest.mark.parametrize("second", ["2\tB?\tfine", "2\tB?", "\n2\tB?\tfine"])
def test_two_stray_quotes_do_not_make_one_row_of_three(opened, second):
    content = f'id\tquestion\tcontext\n1\tA?\t"urgent\n{second}\n3\tC?\t27"\n'
    first, middle, last = asked(opened("a.tsv", content))
    assert "quotes do not pair up" in first
    assert (middle[0], last) == ("B?", ("C?", '27"'))


@pytest.mark.parametrize("cell", ["One\nTwo", "all:\n\tmake", "a\tb\nThat was a table"])
def test_a_quoted_cell_of_a_tsv_may_still_have_lines_and_tabs(opened, cell):
    assert asked(opened("a.tsv", f'question\tcontext\nA?\t"{cell}"\n')) == [("A?", cell)]


@pytest.mark.parametrize(
    "content", ['question,context\nA?,"urgent\nB?,b\nC?,27"\n', 'question\n"Urgent?\nB?\n27"\n']
)
def test_where_such_quotes_are_good_csv_the_user_is_told(opened, content):
    [note] = opened("a.csv", content).notes()
    assert "Row 2 is one row of 3 lines" in note


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("saved_as", "named", "word"),
    [
        ("utf-16-le", None, "出荷😀"),
        ("utf-16-be", "cp1252", "出荷😀"),
        ("cp1252", "cp1252", "Café €5"),
        ("cp932", "Shift-JIS", "①表を出荷"),
        ("cp932", "cp932", "①表を出荷"),
    ],
)
def test_a_mark_or_a_name_gives_the_encoding(opened, name, saved_as, named, word):
    text = "\ufeff" * saved_as.startswith("utf") + TEXTS[name].format(word)
    found = opened(name, text.encode(saved_as), **{"encoding": named} if named else {})
    assert asked(found) == [(word, "a"), ("Next?", word)]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_refusal_names_the_line_and_the_flag(opened, name, end):
    content = f"question{end}" + f"Ship?{end}" * 30_000 + "Café?"
    with pytest.raises(Refusal, match=rf"{name}: line 30002 is not UTF-8 text.*--encoding"):
        opened(name, content.encode("cp1252"))


def test_utf16_with_no_mark_is_read_only_if_it_is_named(opened):
    with pytest.raises(Refusal, match="--encoding utf-16"):
        opened("a.csv", "question\nA?\n".encode("utf-16-le"))
    assert asked(opened("a.csv", encoding="utf-16")) == [("A?", None)]


@pytest.mark.parametrize("named", ["klingon", "zlib", ""])
def test_an_unknown_encoding_is_refused(opened, named):
    with pytest.raises(Refusal, match=f"no encoding '{named}'"):
        opened("a.csv", "question\nA?\n", encoding=named)


async def test_a_batch_names_unseen_columns_once_and_keeps_what_the_sheet_shows(magi, run):
    header = "Zip", "Question", "Context (optional)", "Empty", "Sum", None
    rows = header, [501, "A?", 0.15, None, 12.5, "aside"], [502, "B?", "#N/A"]
    workbook(*rows, formats={"A2": "00000", "C2": "0%", "E2": "0.00"})
    done = await run("batch", "a.xlsx", "--out", "out.csv")
    assert (done.code, done.err.count("No model sees")) == (2, 1)
    assert "No model sees these columns: Zip, Sum, column F." in done.err
    assert "Row 3: Its cell C3 shows #N/A" in done.err
    assert ["15%" in call.prompt for call in magi.model.calls] == [True] * 3
    assert column("out.csv", "Zip") == ["00501", "502"]

    await run("batch", "a.xlsx", "--out", "out.xlsx")
    cell = load_workbook("out.xlsx").active["A2"]
    assert (cell.value, cell.number_format) == (501, "00000")
    await run("batch", "a.xlsx", "--out", "out.jsonl")
    with open("out.jsonl") as lines:  # noqa: ASYNC230, PTH123
        first = json.loads(next(lines))
    assert (first["Zip"], first["Sum"]) == ("00501", 12.5)


async def test_the_server_reads_a_job_in_its_encoding_and_keeps_its_notes(magi, run, tmp_path):
    content = "id,question,Label (y/n)\n1,出荷する？,承認\n"
    (tmp_path / "a.csv").write_bytes(content.encode("cp932"))
    job = await run("batch", "a.csv", "--encoding", "shift_jis", "--detach")
    followed = await run("jobs", "follow", job.out.strip(), "--out", "out.csv")
    assert "No model sees these columns: id, Label (y/n)." in followed.err
    assert column("out.csv", "question") == ["出荷する？"]

    measured = await run("eval", "a.csv", "--encoding", "shift_jis", "--json")
    assert (measured.code, measured.err.count("No model sees these columns: id.")) == (0, 1)
    (tmp_path / "base.json").write_bytes(measured.out.encode("utf-16"))
    assert (await run("eval", "a.csv", "--encoding", "sjis", "--baseline", "base.json")).code == 0


async def test_recorded_votes_are_read_by_their_values_and_none_is_made_up(run):
    header = "label", "a", "b", "a_confidence"
    rows = [1, "approve", "approve", 0.9], [None, "approve", "approve"], [0, "=B2", "reject"]
    workbook(header, *rows, merged=["A2:A3"], formats={"A2": "0.00", "D2": "0%"})
    done = await run("eval", "a.xlsx", "--json")
    assert (done.code, json.loads(done.out)["cases"]) == (2, 2)
    assert "Row 4: Its cell B4 is a formula" in done.err

    save("a.csv", header, ["approve", "approve", "approve", "90%"])
    assert (await run("eval", "a.csv")).code == 0
