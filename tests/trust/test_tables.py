import csv
import json
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from magi_shared.contract.errors import Refusal
from magi_shared.tables.table import Table
from magi_shared.tables.writing import write_table


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = Table(path, "question", **options)
    return table, list(table.rows())


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,question\n1,"Ship, or wait?"\n2,出荷する？\n'),
        ("a.CSV", "\ufeffID;Question\r\n1;Ship, or wait?\r\n2;出荷する？"),
        ("a.csv", "Q3, draft;\n;\nid;question\n\n1;Ship, or wait?\n;\n2;出荷する？\n;\n"),
        ("a.csv", 'sep=,\r id , QUESTION ,,\r1, "Ship, or wait?",,\r2, 出荷する？ \r'),
        ("a.csv", 'id,question\n1,"Ship, or wait?"\n\ufeffid,question\n2,出荷する？\n'),
        ("a.tsv", "id\tquestion\n1\tShip, or wait?\n2\t出荷する？\n"),
        ("a.jsonl", '{"id":1,"question":"Ship, or wait?"}\n\n{"Question":"出荷する？","ID":2}'),
        ("a.json", '[{"id":1,"question":"Ship, or wait?"},{"id":2,"question":"出荷する？"}]'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    table, rows = read(tmp_path / name, content)
    found = [[row.text(table.require(name)) for name in ("id", "question")] for row in rows]
    assert found == [["1", "Ship, or wait?"], ["2", "出荷する？"]]
    assert len(table.columns) == 2
    assert not any(row.fault for row in rows)


def test_with_one_column_a_comma_is_part_of_the_question(tmp_path):
    _, rows = read(tmp_path / "a.csv", 'question\nShip, or wait?\n"Go; now, ""really""?"\n')
    assert [row.text(0) for row in rows] == ["Ship, or wait?", 'Go; now, "really"?']


def test_a_broken_row_takes_no_other_with_it(tmp_path):
    content = 'id,question\n1,"Open\n2,Fine\n3,One, two\n4,"Two\nlines"\n5,"Open again\n6,Last\n'
    _, rows = read(tmp_path / "a.csv", content)
    assert [row.number for row in rows if row.fault] == [2, 4, 6]
    assert [row.text(1) for row in rows if not row.fault] == ["Fine", "Two\nlines", "Last"]
    assert "Left over: two" in rows[2].fault


def test_a_workbook_is_found_by_its_header_and_keeps_its_types(tmp_path):
    rows = [["Title"], [], [None, "Question", "When"], [None, "Ship?", date(2026, 3, 4), "aside"]]
    table, [row] = read(workbook(tmp_path / "a.xlsx", Notes=[["nothing"]], Cases=rows))
    assert list(table.columns.values()) == ["Question", "When", ""]
    assert (row.number, row.cells[2].value.date(), row.text(3)) == (4, date(2026, 3, 4), "aside")

    workbook(tmp_path / "b.xlsx", A=[["question"], ["a"]], B=[["question"], ["b"]])
    with pytest.raises(Refusal, match=r"A, B\. Pass --sheet"):
        read(tmp_path / "b.xlsx")
    assert read(tmp_path / "b.xlsx", sheet="b")[1][0].text(0) == "b"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "It is empty"),
        ("a.csv", "question\n\n", "no rows"),
        ("a.csv", "id,prompt\n1,Ship?\n", "It begins with: id,prompt"),
        ("a.csv", "question,Question\na,b\n", "2 columns named"),
        ("a.csv", "question\nCafé?\n".encode("cp1252"), "not UTF-8"),
        pytest.param("a.csv", "question\n" + "x" * (5 << 20), "over 4 MiB", id="long"),
        pytest.param("a.csv", "question,b\n" + 'a","b\n' * 9000, "do not pair up", id="quotes"),
        ("a.xlsx", "question\nShip?\n", "not an XLSX workbook"),
        ("a.json", '{"question": "a"}\n{"question": "b"}', "name it .jsonl"),
        ("a.jsonl", '[{"question": "a"}]', "name it .json"),
        ("a.xls", "", "must be a .csv"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path / name, content)


def test_a_bad_line_of_json_is_one_bad_row(tmp_path):
    lines = '{"question": "a"}', '{"question": ', "[1]", "[" * 5000, '{"question": "b"}'
    _, rows = read(tmp_path / "a.jsonl", "\n".join(lines))
    assert [row.number for row in rows if row.fault] == [2, 3, 4]


@given(st.text("=+-@ \t\r\n;,\"'1a＝", max_size=8), st.sampled_from(",;\t"))
def test_no_cell_of_a_csv_begins_a_formula(tmp_path_factory, text, separator):
    path = tmp_path_factory.getbasetemp() / "formula.csv"
    write_table(path, ["a", text], [{0: "a", 1: text}])
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell.strip() for row in csv.reader(file, delimiter=separator) for cell in row]
    assert all(re.fullmatch(r"[-+][\d,]+", c) for c in cells if c.startswith(tuple("=+-@＝")))


def test_numbers_stay_numbers_and_text_stays_text(tmp_path):
    cells = dict(enumerate(["=1+1", "-1.5", 7, 10**18, "\x00bell"]))
    names = ["=x", "a", "a", "", "b"]
    for suffix in ("csv", "xlsx", "jsonl"):
        write_table(tmp_path / f"out.{suffix}", names, [cells])
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == f"'=1+1,-1.5,7,{10**18},\ufffdbell"
    header, row = load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in row] == ["=1+1", "-1.5", 7, str(10**18), "\ufffdbell"]
    assert "f" not in {cell.data_type for cell in (*header, *row)}
    assert list(json.loads((tmp_path / "out.jsonl").read_text()).values()) == list(cells.values())
