"""Which URL and key a call takes. Every variable here is the test's own."""

import os

import pytest

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.endpoint import Endpoint
from testbed.scripted_model import API_KEY, ScriptedModel
from testbed.scripted_model.trial import BEDROCK, CLAUDE, OLLAMA, OPENAI, try_call

VARIABLES = [
    (CLAUDE, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    (BEDROCK, "ANTHROPIC_BEDROCK_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK"),
    (OPENAI, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    (OLLAMA, "OLLAMA_HOST", "OLLAMA_API_KEY"),
]


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "OLLAMA_", "AWS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("ANTHROPIC_CONFIG_DIR", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))


@pytest.mark.parametrize(("name", "url_variable", "key_variable"), VARIABLES)
async def test_the_provider_s_variables_apply(monkeypatch, name, url_variable, key_variable):
    async with ScriptedModel() as server:
        monkeypatch.setenv(url_variable, server.url + "/v1" * (name == OPENAI))
        monkeypatch.setenv(key_variable, f"{API_KEY}\n")
        assert (await try_call(None, name, key=None)).code is None

        monkeypatch.setenv(key_variable, "wrong-key")
        refused = await try_call(None, name, key=None)
        assert refused.code == "bad_key"
        assert key_variable in str(refused.failure)

        assert (await try_call(server.url, name, key=API_KEY)).code is None


@pytest.mark.parametrize("value", [None, "", "two\nlines", "“quoted”"])
async def test_a_missing_or_mangled_key_names_its_variable(monkeypatch, value):
    if value is not None:
        monkeypatch.setenv("ANTHROPIC_API_KEY", value)
    async with ScriptedModel(needs_key=False) as server:
        trial = await try_call(server.url, CLAUDE, key=None)
    assert (trial.code, server.call_count) == ("bad_key", 0)
    assert "ANTHROPIC_API_KEY" in str(trial.failure)


def test_a_blank_variable_is_no_value(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    monkeypatch.setenv("OPENAI_API_KEY", " ")
    endpoint = Endpoint.find(ModelSpec.parse(OPENAI), None, None)
    assert (endpoint.url, endpoint.key) == (None, None)


@pytest.mark.parametrize(("name", "_", "key_variable"), VARIABLES)
async def test_an_agent_s_empty_key_does_not_fall_to_the_shared_one(
    monkeypatch, name, _, key_variable
):
    monkeypatch.setenv(key_variable, API_KEY)
    async with ScriptedModel() as server:
        trial = await try_call(server.url, name, key="")
    assert trial.code == "bad_key"
    assert "api_key_env" in str(trial.failure)


@pytest.mark.parametrize("name", [OPENAI, OLLAMA])
async def test_a_server_with_no_key_needs_none(name):
    async with ScriptedModel(needs_key=False) as server:
        assert (await try_call(server.url, name, key=None)).code is None


async def test_openai_s_key_never_goes_to_ollama(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    async with ScriptedModel() as server:
        assert (await try_call(server.url, OLLAMA, key=None)).code == "bad_key"


async def test_bedrock_needs_a_region_and_signs_with_aws_credentials(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", API_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
    async with ScriptedModel() as server:
        assert "Set AWS_REGION" in str((await try_call(server.url, BEDROCK, key=None)).failure)
        monkeypatch.setenv("AWS_REGION", "us-east-1")
        assert (await try_call(server.url, BEDROCK, key=None)).code is None


async def test_half_of_aws_s_credentials_is_a_bad_key(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", API_KEY)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    async with ScriptedModel() as server:
        trial = await try_call(server.url, BEDROCK, key=None)
    assert trial.code == "bad_key"
    assert "AWS_SECRET_ACCESS_KEY" in str(trial.failure)
