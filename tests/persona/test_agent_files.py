import pytest

from magi_persona.config.agent_files import load_agents
from magi_shared.contract.errors import Refusal
from testbed.scripted_model import API_KEY, ScriptedModel


def names(agents):
    return [agent.name for agent in agents]


def test_others_are_all_but_the_three_personas():
    assert names(load_agents(None, ["Melchior"])) == ["MELCHIOR"]
    assert not {"MELCHIOR", "BALTHASAR", "CASPER"} & set(names(load_agents(None, ["others"])))
    assert "CLERK" in names(load_agents(None, ["others"]))
    with pytest.raises(Refusal, match="no agent 'gaspar'"):
        load_agents(None, ["gaspar"])


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("casper.yaml", b"model: openai:gpt-5\n"),
        ("Casper.YML", b"\xef\xbb\xbf# Mine\r\n\r\nModel: OpenAI:gpt-5\r\n"),
        ("mine.yaml", "name: CASPER\nmodel: openai:gpt-5\n".encode("utf-16")),
    ],
)
def test_a_file_changes_only_the_keys_that_it_has(tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved)
    [built_in], [changed] = load_agents(None, ["casper"]), load_agents(tmp_path, ["casper"])
    assert changed == built_in.model_copy(update={"model": "openai:gpt-5"})


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("role: poet\nmodle: local\n", "line 2: unknown field 'modle'"),
        ("\n\nmodel: gpt-5\n", "line 3: .*not a model"),
        ("model: local\nmodel: local\n", "line 2: .*duplicate"),
        ("role: a\n\tmodel: b\n", "line 2"),
        ("version: 2\n", "line 1: 'version'"),
        ("name: a.b\n", "line 1: 'name'"),
        ("name: newcomer\n", "'role': Field required"),
        ("", "key: value"),
        ("role: " + "[" * 100, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_reported_with_its_file_and_line(tmp_path, text, says):
    (tmp_path / "casper.yaml").write_text(text)
    with pytest.raises(Refusal, match=f"casper.yaml.*{says}"):
        load_agents(tmp_path)


async def test_each_persona_can_have_its_own_server_and_key(deploy, tmp_path, monkeypatch):
    monkeypatch.setenv("CASPER_KEY", API_KEY)
    async with ScriptedModel() as own:
        place = f"model: openai:own\nbase_url: {own.url}/v1\n"
        (tmp_path / "casper.yaml").write_text(place + "api_key_env: CASPER_KEY")
        (tmp_path / "melchior.yaml").write_text(place + "api_key_env: UNSET_KEY")
        magi = await deploy(agents=tmp_path)
        result = await magi.client.ask("Ship it?")

    assert [call.persona for call in own.calls] == ["CASPER"]
    assert [call.persona for call in magi.model.calls] == ["BALTHASAR"]
    assert result.melchior.error.code == "bad_key"
    assert result.usage.cost_usd is None
