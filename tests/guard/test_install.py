import json
import shlex

import pytest

THEIRS = {"type": "command", "command": "./check-style"}
SETTINGS = {
    "model": "日本語",
    "hooks": {
        "Stop": [{"hooks": [THEIRS]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}],
    },
}


async def test_it_replaces_its_own_hook_and_keeps_all_else(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    before = json.loads(json.dumps(SETTINGS))
    before["hooks"]["PreToolUse"][0]["hooks"].append({"type": "command", "command": "magi hook"})
    (kept := tmp_path / "dotfile.json").write_text(json.dumps(before))
    kept.chmod(0o640)
    (tmp_path / "settings.json").symlink_to(kept)
    (tmp_path / "my rules.toml").write_text("extends = 'read'")

    assert (await run("hook", "install")).code == 0
    await run(
        "hook", "install", "--rules", "my rules.toml", "--shadow", "--no-screen", "--timeout", 9
    )
    theirs, ours = json.loads(kept.read_text())["hooks"]["PreToolUse"]
    [handler] = ours["hooks"]
    flags = [
        "--rules",
        str(tmp_path / "my rules.toml"),
        "--timeout",
        "9.0",
        "--no-screen",
        "--shadow",
    ]
    assert shlex.split(handler["command"])[1:] == ["hook", *flags]
    assert (theirs["hooks"], handler["timeout"], handler["async"]) == ([THEIRS], 24, True)

    await run("hook", "uninstall")
    assert (json.loads(kept.read_text()), kept.stat().st_mode & 0o777) == (SETTINGS, 0o640)


@pytest.mark.parametrize(
    ("host", "event", "limit"),
    [("codex", "PermissionRequest", 60), ("Gemini", "BeforeTool", 60_000)],
)
async def test_other_agents_have_their_own_event(run, tmp_path, host, event, limit):
    await run("hook", "install", "--for", host, "--settings", path := tmp_path / "new/hooks.json")
    [handler] = json.loads(path.read_text())["hooks"][event][0]["hooks"]
    assert (handler["timeout"], handler["command"].split()[-1]) == (limit, host.lower())


@pytest.mark.parametrize("text", ["{ // mine\n}", "[]", '{"hooks": {"PreToolUse": 3}}'])
async def test_settings_that_it_cannot_read_are_left_alone(run, tmp_path, text):
    (path := tmp_path / "settings.json").write_text(text)
    ran = await run("hook", "install", "--settings", path)
    assert (ran.code, ran.out, path.read_text()) == (2, "", text)
