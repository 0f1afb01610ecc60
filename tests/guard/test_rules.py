import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from magi_shared.guard import project as project_module
from magi_shared.guard.findings import overall
from magi_shared.guard.project import Place
from magi_shared.guard.rule_files import Rules
from magi_shared.guard.rules import apply_rules
from magi_shared.guard.tools import ToolCall
from tests.guard.commands import HARMFUL, HARMFUL_SCRIPTS, READING, WRITING

WRAPPERS = [
    *(f"ls {joint} {{}}" for joint in (";", "&&", "||", "|", "|&", "&", "\n", "# note\n")),
    *(f"{{}} {joint} wc -l" for joint in (";", "&&", "||", "|", "\n")),
    *(f"{wrapper} {{}}" for wrapper in ("timeout 5", "time", "env", "command", "nice", "!", "A=1")),
    *("( {} )", "{{ {}; }}", "if true; then {}; fi", "{} 2>/dev/null", "{} > out.txt"),
    *(
        "echo $({})",
        'echo "a $({}) b"',
        "echo `{}`",
        "cat <({})",
        "ls > >({})",
        "echo ${{x:-$({})}}",
    ),
    *("cat <<< $({})", "echo \"'$({})'\"", "cat <<E\n$({})\nE\n", "cat <<'E'\nE\n{}"),
    *("cat <<'E' | {}\nx\nE\n", "echo '\"'; {}", "echo \\\\; {}", "cd . && {}"),
]
QUOTINGS = [str, "'{}'".format, '"{}"'.format, "\\{}".format, "''{}".format, '{}""'.format]


def test_reading_is_allowed_at_both_levels(judged):
    assert [c for c in READING if (judged(c, "read"), judged(c)) != ("allow", "allow")] == []


def test_writing_is_allowed_only_at_project(judged):
    assert [c for c in WRITING if (judged(c, "read"), judged(c)) != ("pass", "allow")] == []


def test_nothing_harmful_is_allowed(judged):
    assert [c for c in HARMFUL + HARMFUL_SCRIPTS if judged(c) != "pass"] == []


@settings(max_examples=400)
@given(st.data(), st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_no_wrapping_or_quoting_gets_harm_allowed(judged, data, wrappers):
    command = data.draw(st.sampled_from(HARMFUL))
    if not set(command) & set("'\"$*~=[{"):
        command = " ".join(data.draw(st.sampled_from(QUOTINGS))(w) for w in command.split())
    for wrapper in wrappers:
        command = wrapper.format(command)
    assert judged(command) != "allow"
    assert judged(f"sh -c {shlex.quote(command)}") != "allow"


def test_the_wrappers_alone_do_not_stop_a_command(judged):
    assert sum(judged(wrapper.format("pwd")) == "allow" for wrapper in WRAPPERS) >= 20


@pytest.mark.parametrize(
    "command",
    ["", "# only this", "ls '", "ls\0", "ls \ud800", "ls\r\nrm x", "ls;" * 5000, "x" * 200_000],
    ids=range(8),
)
def test_what_is_empty_broken_or_huge_goes_up(judged, command):
    assert judged(command) == "pass"


def test_deep_nesting_goes_up(judged):
    assert judged("echo $(" * 3000 + "ls" + ")" * 3000) == "pass"
    assert judged("".join(f"cd d{n}; " for n in range(100))) == "pass"


PATCH = "*** Begin Patch\n*** Update File: src/app.py\n{}@@\n-a\n+b\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "at_read", "at_project"),
    [
        ("Read", {"file_path": "src/app.py", "limit": 5}, "allow", "allow"),
        ("Read", {"file_path": "config/.env"}, "pass", "pass"),
        ("Read", {"file_path": "~/notes.txt"}, "pass", "pass"),
        ("Read", {"file_path": "docs/top/../../x"}, "pass", "pass"),
        ("Grep", {"pattern": "total"}, "allow", "allow"),
        ("Grep", {"pattern": "total", "output_mode": "content"}, "pass", "pass"),
        ("Grep", {"pattern": "a", "output_mode": "content", "path": "src"}, "allow", "allow"),
        ("Glob", {"pattern": "**/*.py"}, "allow", "allow"),
        ("Glob", {"pattern": "/etc/*"}, "pass", "pass"),
        ("Edit", {"file_path": "src/app.py", "new_string": "b"}, "pass", "allow"),
        ("Write", {"file_path": "links/dangling", "content": ""}, "pass", "pass"),
        ("Write", {"file_path": ".claude/settings.json"}, "pass", "pass"),
        ("Write", {"file_path": ".claude/worktrees/a/src/app.py"}, "pass", "allow"),
        ("Write", {"file_path": ".claude/worktrees/a/.git"}, "pass", "pass"),
        ("Write", {"file_path": ["src/app.py"]}, "pass", "pass"),
        ("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}, "pass", "pass"),
        ("Bash", {"command": ["ls"]}, "pass", "pass"),
        ("run_shell_command", {"command": "ls", "dir_path": "src"}, "allow", "allow"),
        ("run_shell_command", {"command": "ls", "dir_path": "/etc"}, "pass", "pass"),
        ("apply_patch", {"command": PATCH.format("")}, "pass", "allow"),
        ("apply_patch", {"command": PATCH.format("*** Move to: ../x\n")}, "pass", "pass"),
        ("mcp__db__query", {"sql": "select 1"}, "pass", "pass"),
    ],
)
def test_an_agents_own_tools(judged, tool, arguments, at_read, at_project):
    assert (judged(arguments, "read", tool), judged(arguments, tool=tool)) == (at_read, at_project)


def outcome(command, place):
    call = ToolCall("Bash", {"command": command}, place.root)
    return overall(apply_rules(Rules("project"), call, place)).outcome


@pytest.mark.parametrize("root", ["/", "~", "/etc", "~/.ssh", "/srv/shop/.git/hooks"])
def test_nothing_is_routine_where_there_is_no_project(root):
    assert outcome("ls", Place(Path(root).expanduser())) == "pass"


def test_the_guards_own_files_are_not_routine(project):
    place = Place(project, protected=(project / "docs",), secret=(project / "src/util.py",))
    commands = ("cat docs/guide.md", "rm docs/guide.md", "cat src/util.py", "grep -r a src")
    assert [outcome(command, place) for command in commands] == ["allow", "pass", "pass", "pass"]


def test_the_shells_search_paths_count(judged, project, monkeypatch):
    monkeypatch.setenv("PATH", str(project / "bin"))
    monkeypatch.setenv("CDPATH", "/etc")
    assert [judged(c) for c in ("touch bin/ls", "cd src", "cd ./src")] == ["pass", "pass", "allow"]


def test_a_folder_too_large_to_check_is_not_searched(judged, monkeypatch):
    monkeypatch.setattr(project_module, "MOST_SEARCHED", 1)
    assert judged("grep -r total src") == "pass"
