import pytest

from magi_gatekeeper.council_files import load_councils
from magi_shared.contract.errors import Refusal

TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("findings: true\nseats: [casper]", "2 to 9 seats"),
        ("findings: true\nseats: [casper, {agent: melchior, veto: true}]", "no other rule"),
        ("seats: [{agent: casper, focus: Typos}]", "findings: true"),
        ("seats: [casper]\nredact: [names]", "secrets"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, said):
    (tmp_path / "panel.yaml").write_text(text)
    with pytest.raises(Refusal, match=said):
        load_councils(tmp_path)


async def test_any_council_can_have_secrets_masked(deploy, tmp_path):
    (tmp_path / "quiet.yaml").write_text("seats: [casper]\nredact: [Secrets]")
    magi = await deploy("gatekeeper", "persona", "judge", "gateway", councils=tmp_path)
    asked = {
        "council": "quiet",
        "case_id": "once",
        "context": {"password": "hunter2hunter2"},
        "attachments": [await magi.client.attach(".env", f"KEY={TOKEN}".encode())],
    }
    for _ in range(2):
        assert (await magi.client.ask(f"May we publish {TOKEN}?", **asked)).approved
    [seen] = magi.model.calls
    events = [event.model_dump_json() async for event in magi.client.events("once")]
    assert seen.prompt.count("[secret:") == 3
    assert not any(
        secret in text for secret in (TOKEN, "hunter2") for text in (seen.prompt, *events)
    )
