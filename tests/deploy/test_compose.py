import pytest

from magi_shared.settings import Settings
from tests.deploy.manifests import MODEL_CALLERS, SERVICES, compose_config, compose_services

# For clients, for `magi up`, or for another kind of NATS, or for an extra that the image lacks.
NOT_PASSED_ON = {
    *("url", "fsync", "nats_port"),
    *("nats_creds", "nats_ca", "nats_cert", "nats_key", "nats_replicas"),
    *("voice_recogniser", "voice_speaker"),
}


@pytest.fixture(scope="module")
def services(tmp_path_factory, secrets):
    variables = secrets | {"ANTHROPIC_API_KEY": "dummy-key", "MAGI_RETENTION_DAYS": "90"}
    return compose_services(tmp_path_factory.mktemp("home"), variables, "--profile=monitoring")


def holders(services, value):
    return {name for name, one in services.items() if value in one.get("environment", {}).values()}


def test_monitoring_is_a_profile(tmp_path, secrets, services):
    plain = set(compose_services(tmp_path, secrets))
    assert plain == SERVICES | {"nats", "postgres"}
    assert set(services) - plain == {"prometheus", "grafana"}


@pytest.mark.parametrize(
    "name",
    [
        "MAGI_BOOTSTRAP_KEY",
        "NATS_PASSWORD",
        "NATS_PUBLIC_PASSWORD",
        "POSTGRES_PASSWORD",
        "GRAFANA_PASSWORD",
    ],
)
def test_a_missing_secret_is_named(tmp_path, secrets, name):
    done = compose_config(tmp_path, secrets | {name: ""}, "--profile=monitoring")
    assert done.returncode != 0
    assert f"{name} is missing a value: add the secrets with deploy/secrets" in done.stderr


def test_a_secret_goes_only_where_it_is_needed(services, secrets):
    assert holders(services, "dummy-key") == MODEL_CALLERS
    assert holders(services, secrets["MAGI_BOOTSTRAP_KEY"]) == {"gateway"}
    assert holders(services, secrets["POSTGRES_PASSWORD"]) == {"postgres", "recorder"}
    assert holders(services, secrets["NATS_PUBLIC_PASSWORD"]) == {"nats"}


def test_the_whole_env_file_is_passed_on(tmp_path, secrets):
    theirs = {"HTTPS_PROXY": "http://proxy:3128", "SSL_CERT_FILE": "/ca.pem", "GPU_BOX_KEY": "k"}
    for_magi_up = {"MAGI_HOST": "127.0.0.1", "MAGI_ALLOW_ANONYMOUS": "true"}
    services = compose_services(tmp_path, secrets | theirs | for_magi_up)
    for name in SERVICES:
        given = services[name]["environment"]
        assert given.items() >= theirs.items()
        assert (given["MAGI_HOST"], given["MAGI_ALLOW_ANONYMOUS"]) == ("0.0.0.0", "")


def test_every_setting_can_be_exported_in_the_shell(services):
    passed = {
        name.removeprefix("MAGI_").lower()
        for service in SERVICES
        for name in services[service]["environment"]
        if name.startswith("MAGI_")
    }
    assert passed == set(Settings.model_fields) - NOT_PASSED_ON, "Update docker-compose.yml"
    assert services["judge"]["environment"]["MAGI_RETENTION_DAYS"] == "90"


def test_the_personas_differ_only_in_their_agent(services):
    first, *others = (
        services[name] | {"command": None} for name in ("melchior", "balthasar", "casper")
    )
    assert others == [first, first]


def test_nothing_listens_beyond_this_machine_unasked(services):
    published = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in published} == {"127.0.0.1"}


def test_a_service_has_time_to_drain(services):
    periods = {int(services[name]["stop_grace_period"].removesuffix("s")) for name in SERVICES}
    assert min(periods) > Settings().drain_s
