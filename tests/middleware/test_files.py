import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magi_persona.files import text
from magi_persona.runtime.interruptions import ToolError
from magi_shared.contract.errors import Refusal
from magi_shared.contract.files import MAX_FILE_BYTES
from magi_shared.contract.request import new_id
from magi_shared.stores.case_files import CaseFiles
from testbed.scripted_model import Reply, vote
from tests.middleware.desk import call, read, steps, write


def edit(path, old, new, **more):
    return call("edit_file", path=path, old_string=old, new_string=new, **more)


async def test_the_calls_of_one_step_write_edit_and_roll_back_in_order(desk):
    calls = [
        write("notes/a.md", "one\n"),
        write("/notes//a.md", "two\n", append=True),
        edit("/notes/a.md", "one", "uno"),
        read("/notes/a.md"),
        call("rollback_file", path="/notes/a.md", version=2),
        read("/notes/a.md", offset=1),
        read("/notes/a.md", limit=1, version=3),
        call("list_files"),
    ]
    done = await desk.run(steps(calls))
    assert done.outputs[3:] == [
        "1\tuno\n2\ttwo",
        "Saved /notes/a.md (8 bytes, version 4)",
        "2\ttwo",
        "1\tuno\n[1 more lines: offset=1]",
        "/notes/a.md (8 bytes, version 4)",
    ]
    assert done.data("file")[-1] == {"path": "/notes/a.md", "version": 4, "size": 8}
    versions = [(await desk.get(done.id, "notes/a.md", version=n)).text for n in (1, 2, 3, 4)]
    assert versions == ["one\n", "one\ntwo\n", "uno\ntwo\n", "one\ntwo\n"]


async def test_mistakes_come_back_in_words_and_change_nothing(desk):
    mistakes = {
        "no file '/b'": edit("/b", "x", "y"),
        "not in the file": edit("/a", "z", "y"),
        "2 times": edit("/a", "x", "y"),
        "no version 7": call("rollback_file", path="/a", version=7),
        "only 1 lines": read("/a", offset=5),
        "is not a path": write("/c/../a", "lost"),
        "not the root": write("/", "lost"),
        "could not be read": ("write_file", '{"path": "/a", "content": "\\ud800"}'),
        "Bad pattern": call("search_files", pattern="(x"),
    }
    done = await desk.run(steps(write("/a", "x x"), list(mistakes.values())))
    for words, output in zip(mistakes, done.outputs[1:], strict=True):
        assert words in output
    assert await desk.files(done.id) == [{"path": "/a", "size": 3, "version": 1, "seat": None}]


async def test_a_user_supplies_files_and_downloads_the_results(desk):
    script = steps(
        [
            call("search_files", pattern="^b.*2$", glob="**/*.csv", ignore_case=True),
            call("search_files", pattern="nowhere"),
            edit("/in/表.csv", "a,1\nB,2", "a,1\nB,3"),
            read("/logo.png"),
            write("/out/é x.html", "<script>alert(1)</script>"),
        ]
    )
    case_id = await desk.start(script, paused=True)
    for _ in range(2):
        stored = await desk.put(case_id, "in/表.csv", b"\xef\xbb\xbfa,1\r\nB,2\r\n")
        assert stored.json() == {"path": "/in/表.csv", "size": 13, "version": 1, "seat": None}
    await desk.put(case_id, "logo.png", b"\x89PNG")
    assert (await desk.put(case_id, "big", bytes(MAX_FILE_BYTES + 1))).status_code == 413
    await desk.put(case_id, "blank", b" " * 1_200_000)
    assert (await desk.get(case_id, "blank")).content == b" " * 1_200_000
    await desk.steer(case_id, "resume")
    done = await desk.finish(case_id)
    assert done.outputs[0] == "/in/表.csv:2: B,2"
    assert re.fullmatch(r"No matches\n\[1 not searched.*/logo.png\]", done.outputs[1])
    assert "not UTF-8" in done.outputs[3]
    assert (await desk.get(case_id, "in/表.csv")).content == b"\xef\xbb\xbfa,1\r\nB,3\r\n"

    page = await desk.get(case_id, "out/é x.html")
    assert page.headers["content-type"] == "application/octet-stream"
    assert page.headers["x-content-type-options"] == "nosniff"
    assert page.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%A9%20x.html"
    assert (await desk.put(case_id, "late", b"x")).status_code == 409
    assert (await desk.get(case_id, "nothing")).status_code == 404
    assert (await desk.get(case_id, "a%5Cb")).status_code == 400
    assert (await desk.get("no-such-case", "logo.png")).status_code == 404

    (await desk.http.delete(f"/api/v1/cases/{case_id}")).raise_for_status()
    assert not await desk.magi.bus.work.last(f"magi.work.{case_id}.>")


async def test_no_persona_sees_anothers_files_or_writes_where_another_could_read(desk, folders):
    written, everyone = set(), asyncio.Event()

    def script(seen):
        if not seen.tools or seen.step == 3:
            return vote()
        if seen.step == 0:
            words = f"{seen.persona} was here"
            return Reply(calls=[write("/view", words), write("/out/view", words)])
        if seen.step == 1:
            written.add(seen.persona)
            if len(written) == 2:
                everyone.set()
            return Reply("Waiting", calls=[read("/view")], gate=everyone)
        return Reply(calls=[call("search_files", pattern="was here")])

    done = await desk.run(script, mode="judge")
    assert done.result.approved
    last = {seen.persona: seen.results[0].content for seen in desk.model.calls if seen.step == 3}
    assert last == {name: f"/view:1: {name} was here" for name in ("MELCHIOR", "CASPER")}
    assert not (folders / "out/view").exists()
    assert [file["seat"] for file in await desk.files(done.id)] == ["CASPER-3", "MELCHIOR-1"]
    assert (await desk.get(done.id, "view", seat="CASPER-3")).text == "CASPER was here"


async def test_a_write_made_again_after_a_crash_happens_once(desk):
    case_id = new_id()
    for _ in range(2):
        shelf = CaseFiles(desk.magi.bus, case_id)
        await asyncio.gather(*(shelf.write("/log", b"ab", f"t{n}", append=True) for n in range(5)))
        await shelf.change("/log", lambda data: data + b"!", "edit")
    latest = await shelf.find("/log")
    assert (latest.version, await shelf.content(latest)) == (6, b"ab" * 5 + b"!")


async def test_a_growing_file_is_fetched_only_from_where_it_was_last_read(desk):
    shelf, stats = CaseFiles(desk.magi.bus, new_id()), desk.magi.bus.nats.stats
    versions = [await shelf.write("/log", b"%d," % n, f"t{n}", append=True) for n in range(41)]
    wanted = [b"".join(b"%d," % n for n in range(last + 1)) for last in range(41)]
    assert await shelf.content(versions[39]) == wanted[39]
    before = stats["out_msgs"]
    assert await shelf.content(versions[40]) == wanted[40]
    assert stats["out_msgs"] - before < 20
    for number in (40, 7, 0, 9):
        assert await shelf.content(versions[number]) == wanted[number]
    await shelf.write("/log", b"new,", "again")
    assert await shelf.content(await shelf.write("/log", b"x", "more", append=True)) == b"new,x"


async def test_an_append_stores_only_what_it_adds_and_stops_at_the_limit(desk):
    bus = desk.magi.bus
    shelf = CaseFiles(bus, new_id())
    await shelf.write("/log", b"x" * 600_000, "first")
    before = await bus.work.size()
    await shelf.write("/log", b"more", "second", append=True)
    assert await bus.work.size() - before < 2000
    with pytest.raises(Refusal, match="16 MiB"):
        await shelf.write("/log", bytes(MAX_FILE_BYTES), "third", append=True)


@given(st.lists(st.text("ab\f", max_size=90), min_size=1), st.integers(1, 9))
def test_following_the_pages_gives_the_whole_file(lines, limit):
    got, place = [""] * len(lines), (0, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "PAGE_CHARS", 40)
        while place:
            shown = text.page("\n".join(lines) + "\n", place[0], limit, place[1])
            for number, line in re.findall(r"^(\d+)\t(.*)", shown, re.M):
                got[int(number) - 1] += line
            more = re.search(r"offset=(\d+)(?:, column=(\d+))?", shown)
            place = more and (int(more[1]), int(more[2] or 0))
    assert got == lines


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_another_encoding_is_named_and_never_misread(encoding):
    words = "café" if encoding == "cp1252" else "cafe"
    with pytest.raises(ToolError, match="not UTF-8"):
        text.text_of(words.encode(encoding))


def test_a_pattern_that_backtracks_does_not_stall_the_search():
    assert not list(text.matches("a" * 10_000 + "!", text.matcher("^(a+)+$", False)))


def test_utf16_is_read_and_no_edit_changes_a_files_encoding():
    assert text.text_of("café".encode("utf-16")) == "café"
    with pytest.raises(ToolError, match="only UTF-8 can be edited"):
        text.editable("café".encode("utf-16"))
    with pytest.raises(ToolError, match="UTF-16"):
        text.appended("café".encode("utf-16"), b"more")
    assert text.editable("café".encode("utf-8-sig")) == "\ufeffcafé"
