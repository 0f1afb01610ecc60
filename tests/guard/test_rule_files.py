import pytest

from magi_shared.guard.findings import BadInput
from magi_shared.guard.rule_files import load_rules

RULES = """
extends = "Project"
[[allow]]
command = "pytest *"
[[allow]]
command = "npm test"
[[allow]]
read = "../outside"
[[allow]]
tool = "mcp__docs__*"
[[ask]]
write = "docs/**"
[[deny]]
command = "git push"
reason = "Only people push."
[[deny]]
read = "src/util.py"
[[deny]]
tool = "mcp__docs__delete"
"""


@pytest.fixture(scope="module")
def rules(project):
    (project / "rules.toml").write_text(RULES, encoding="utf-8-sig", newline="\r\n")
    return project / "rules.toml"


@pytest.mark.parametrize(
    ("outcome", "commands"),
    [
        ("allow", ["pytest", "timeout 9 pytest -x src | tail", "npm test", "cat links/notes.txt"]),
        ("allow", ["echo git push", "cat docs/guide.md", "rm README.md", "git log --grep=push"]),
        ("pass", ["npm test --evil", "pytest; rm -r src", "pytest > /etc/hosts", "A=1 pytest"]),
        ("pass", ["pytest --basetemp=/home", "pytest config/.env", "pytest $(ls)", "pytestx"]),
        ("pass", ["rm ../outside/notes.txt", "rm rules.toml", "grep -r total src"]),
        (
            "ask",
            ["rm docs/guide.md", "python x.py > docs/new.md", "rm -r docs", "cp README.md docs"],
        ),
        ("deny", ["git push", "ls && git -C x push -f", "sudo /usr/bin/git 'push'", "g\\it push"]),
        ("deny", ["echo $(git push)", "bash -c 'cd x; git push'", "for a in b; do git push; done"]),
        ("deny", ["A=$(git push)", "echo `git push`", "rm docs/guide.md; git push"]),
        ("deny", ["cat code/util.py", "cat src/u*", "python src/util.py", "mv src/util.py x"]),
    ],
)
def test_a_file_extends_a_level(judged, rules, outcome, commands):
    assert {command: judged(command, rules) for command in commands} == dict.fromkeys(
        commands, outcome
    )


def test_rules_for_tools(judged, rules):
    tools = ("mcp__docs__search", "mcp__docs__delete", "mcp__db__query")
    assert [judged({}, rules, tool) for tool in tools] == ["allow", "deny", "pass"]
    assert judged({"file_path": "docs/guide.md"}, rules, "Edit") == "ask"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("deny:\n  - git push", "must be TOML"),
        ("[[denny]]\ncommand = 'x'", "`denny` is not one of"),
        ("[deny]\ncommand = 'x'", r"\[\[deny\]\]"),
        ("[[deny]]\ncommand = 'x'\ntool = 'y'", "just one of"),
        ("[[deny]]\ncommand = ' '", "some text"),
        ("extends = 'all'", "read or project"),
        ("version = 2", "version 1"),
        pytest.param("#" * 300_000, "256 KiB", id="large"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, says):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(BadInput, match=says):
        load_rules("rules.toml", tmp_path)
