import pytest

from magi._guard import decision_log
from magi._guard.decision_log import Decision, Entry
from magi._guard.stats import suggestions


def entry(command, permission="allow"):
    decision = Decision(permission, "", "screen")
    return Entry("", "one", "/shop", "Bash", [command], [command], False, 1, decision)


@pytest.mark.parametrize(
    ("command", "suggested"),
    [
        ("npm run build", ["npm run build"]),
        ("python -m pytest a.py", ["python -m pytest *"]),
        ("python clean.py", []),
        ("uv run python x.py", []),
        ("rm -rf build", []),
        ("git push", []),
    ],
)
def test_no_rule_is_suggested_that_would_allow_anything(command, suggested):
    assert [each.command for each in suggestions([entry(command)] * 5)] == suggested


def test_one_refusal_stops_a_suggestion():
    assert suggestions([*[entry("pytest a.py")] * 9, entry("pytest b.py", "ask")]) == []


def test_the_log_keeps_two_files_and_outlasts_a_broken_line(tmp_path, monkeypatch):
    monkeypatch.setattr(decision_log, "MOST_BYTES", 1)
    for command in "abc":
        decision_log.append(tmp_path, entry(command))
    with (tmp_path / "guard/decisions.1.jsonl").open("a") as log:
        log.write('{"version": 1, "perm')
    assert [each.call for each in decision_log.entries(tmp_path)] == [["b"], ["c"]]
