"""Every text file that is not a table, as Windows saves it."""

import os

import pytest

from magi._cli.actions import council_versions, hook_start
from magi._cli.ask_options import rubric_fields
from magi._cli.options import settings_from
from magi_shared.contract.errors import Refusal
from magi_shared.guard.findings import BadInput
from magi_shared.guard.rule_files import load_rules

DIFF = b"diff --git a/a b/a\n@@ -1,2 +1,2 @@\n # caf\xe9\n-old\n+new \xef\xbf\xbd\n"


@pytest.fixture
def asked(magi, monkeypatch, tmp_path):
    monkeypatch.setenv("MAGI_URL", magi.url)
    monkeypatch.chdir(tmp_path)
    return lambda words: sum(words in call.prompt for call in magi.model.calls)


@pytest.mark.parametrize(("saved_as", "flags"), [("utf-16", ()), ("cp932", ("--encoding", "sjis"))])
async def test_a_question_a_context_and_an_attachment(asked, run, tmp_path, saved_as, flags):
    for name in ("資料", "添付"):
        (tmp_path / name).write_bytes(f"{name} {saved_as}".encode(saved_as))
    files, question = ("--context", "資料", "--attach", "添付"), f"質問 {saved_as}".encode(saved_as)
    done = await run("ask", "-", *files, *flags, stdin=question)
    assert done.code == 0, done.err
    assert [asked(f"{word} {saved_as}") for word in ("質問", "資料", "添付")] == [3, 3, 3]


@pytest.mark.parametrize(
    "command",
    [
        ("ask", "Ship?", "--context", "-"),
        ("ask", "Ship?", "--attach", "a.txt"),
        ("choose", "-", "-o", "a", "-o", "b"),
        ("task", "-"),
        ("task", "message", "id", "-"),
        ("approvals", "answer", "id", "-"),
        ("inbox", "add", "-"),
        ("chat",),
    ],
)
async def test_a_refusal_names_the_line_and_a_flag_that_is_there(asked, run, tmp_path, command):
    (tmp_path / "a.txt").write_bytes(content := b"\n\ncaf\xe9\n")
    done = await run(*command, stdin=content)
    assert done.code == 2
    assert "line 3 is not UTF-8 text" in done.err
    assert "--encoding" in done.err
    done = await run(*command, "--encoding", "shift_jis", stdin=content)
    assert "line 3 is not SHIFT_JIS text" in done.err


async def test_the_gateway_takes_an_attachment_in_utf16(asked, run, magi):
    sent = await magi.http.post("/api/v1/attachments", content="Über die API".encode("utf-16"))
    body = {"question": "Ship?", "attachments": [sent.raise_for_status().json()["id"]]}
    case = await magi.http.post("/api/v1/cases", json=body)
    assert (await run("cases", "wait", case.json()["case_id"])).code == 0
    assert asked("Über die API") == 3


async def test_only_a_diff_is_judged_with_a_byte_replaced(asked, run):
    done = await run("ask", "Merge?", "--context", "-", stdin=DIFF)
    assert (done.code, asked(" # caf\ufffd\n-old")) == (0, 3)
    assert "not UTF-8 were replaced by \ufffd, on line 3. " in done.err
    assert (await run("ask", "Merge?", "--context", "-", stdin=b"\n" + DIFF)).code == 2
    assert (await run("ask", "-", stdin=DIFF)).code == 2
    done = await run("ask", "Merge?", "--context", "-", "--encoding", "latin-1", stdin=DIFF)
    assert (asked("# café\n-old"), "replaced" in done.err) == (3, False)


async def test_a_chat_that_is_piped_in(asked, run):
    done = await run("chat", stdin="/judge\r\n/こんにちは\r\n".encode("utf-16"))
    assert (done.code, done.err.count("magi: "), "/こんにちは" in done.err) == (0, 1, True)


def _model_in(path):
    before = os.environ.pop("MAGI_MODEL", None)
    try:
        return settings_from(path).model
    finally:
        os.environ.pop("MAGI_MODEL", None)
        os.environ.update({"MAGI_MODEL": before} if before else {})


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (_model_in, "# Ours\r\nMAGI_MODEL=ollama:café\r\n"),
        (lambda path: load_rules(str(path)), '[[deny]]\r\ncommand = "café"\r\n'),
        (council_versions.read_text, "rule: unanimous\r\ndescription: café\r\n"),
        (lambda path: rubric_fields(path, 0.5), "rubric:\r\n- name: café\r\n"),
    ],
)
def test_a_file_of_settings_may_be_utf16_and_else_its_line_is_named(tmp_path, read, text):
    (path := tmp_path / "file").write_bytes(text.encode("utf-16"))
    assert "café" in str(read(path))
    path.write_bytes(text.encode("cp1252"))
    with pytest.raises((Refusal, BadInput), match=r"line 2 is not UTF-8 text\. Save it as UTF-8"):
        read(path)


def test_the_guard_knows_its_own_folder_from_an_env_file_in_utf16(tmp_path):
    (path := tmp_path / ".env").write_bytes("MAGI_DATA_DIR=kept\n".encode("utf-16"))
    assert not hook_start.settle_by_rules(["--rules", "read", "--env-file", str(path)], b"")


def test_a_rubric_as_it_is_typed_or_pasted(tmp_path):
    (path := tmp_path / "rubric.yaml").write_text("rubric:\n- name: clear\n  description:\n")
    assert rubric_fields(path, 0.5)["rubric"][0]["description"] == ""
    path.write_bytes("pass_mark:\u00a00.7\nrubric: [clear]\n".encode())
    with pytest.raises(Refusal, match="Line 1 has a no-break or full-width space"):
        rubric_fields(path, None)
