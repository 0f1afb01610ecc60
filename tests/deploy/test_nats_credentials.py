"""Each way in which a service proves itself to NATS, and checks the server."""

import base64
import json
import os

import nkeys
import pytest
import trustme

from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from tests.deploy.manifests import (
    SERVICES,
    Container,
    files_in,
    from_compose,
    from_kubernetes,
    kustomized,
)
from tests.deploy.nats_server import shipped_nats
from tests.deploy.rehearsal import rehearse
from tests.waiting import eventually

pytestmark = pytest.mark.slow


async def stores(settings):
    async with connect(settings, "test", patience_s=60) as bus:
        return await bus.log.append("magi.case.proof.opened", b"{}") == 1


async def refusal(settings):
    with pytest.raises(Refusal) as refused:
        async with connect(settings, "test", patience_s=1):
            pass
    return str(refused.value)


def login(running, secrets, **more):
    url = f"nats://{running.address('nats', 4222)}"
    return Settings(nats_url=url, nats_user="magi", nats_password=secrets["NATS_PASSWORD"], **more)


@pytest.mark.parametrize("files", ["compose", "kubernetes"])
async def test_the_tls_overlays(tmp_path, secrets, certificates, monkeypatch, files):
    if files == "compose":
        variables = secrets | {"NATS_TLS_DIR": certificates}
        containers = from_compose(tmp_path, variables, "--file=deploy/compose.tls.yml")
    else:
        tls = {name: content.decode() for name, content in files_in(certificates).items()}
        stored = {"magi": secrets, "magi-models": {}, "nats-tls": tls}
        containers = from_kubernetes(kustomized(tmp_path, "tls"), stored)
    services = [one for one in containers if one.name in SERVICES]
    assert {tuple(service.mounts["/etc/tls"]) for service in services} == {("ca.crt",)}
    assert all(service.env["MAGI_NATS_CA"] for service in services)

    servers = [one for one in containers if one.name.startswith("nats")]
    async with rehearse(tmp_path, servers) as running:
        (judge,) = (one for one in services if one.name == "judge")
        for name, value in running.env(judge).items():
            monkeypatch.setenv(name, value)
        assert await stores(Settings())


async def test_a_server_that_another_authority_signed_is_refused(tmp_path, secrets, certificates):
    server = shipped_nats(secrets, "server-tls.conf")
    server.mounts["/etc/tls"] = files_in(certificates)
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.crt")
    async with rehearse(tmp_path, [server]) as running:
        assert "CERTIFICATE_VERIFY_FAILED" in await refusal(login(running, secrets, nats_ca=other))


async def test_a_service_with_a_ca_refuses_a_server_without_tls(tmp_path, secrets, certificates):
    async with rehearse(tmp_path, [shipped_nats(secrets)]) as running:
        settings = login(running, secrets, nats_ca=certificates / "ca.crt")
        assert "SecureConnWanted" in await refusal(settings)


async def test_a_service_shows_its_own_certificate(tmp_path, secrets, certificates):
    config = """
        include server.conf
        tls {
          cert_file: "/etc/tls/tls.crt", key_file: "/etc/tls/tls.key"
          ca_file: "/etc/tls/ca.crt", verify: true
        }
    """
    server = shipped_nats(secrets, "mutual.conf", mutual=config)
    server.mounts["/etc/tls"] = files_in(certificates)
    trust = {"nats_ca": certificates / "ca.crt"}
    own = {"nats_cert": certificates / "tls.crt", "nats_key": certificates / "tls.key"}
    async with rehearse(tmp_path, [server]) as running:
        assert "cannot be reached" in await refusal(login(running, secrets, **trust))
        assert await stores(login(running, secrets, **trust, **own))


async def test_a_service_signs_in_with_a_creds_file(tmp_path, secrets):
    operator, system, account, user = map(
        key_pair,
        [nkeys.PREFIX_BYTE_OPERATOR, *[nkeys.PREFIX_BYTE_ACCOUNT] * 2, nkeys.PREFIX_BYTE_USER],
    )
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    room = unlimited | dict.fromkeys(("conn", "disk_storage", "streams", "consumer"), -1)
    config = f"""
        listen: "0.0.0.0:4222"
        http: "0.0.0.0:8222"
        jetstream {{store_dir: "/data"}}
        operator: {jwt(operator, operator, type="operator")}
        system_account: {system.public_key.decode()}
        resolver: MEMORY
        resolver_preload {{
          {system.public_key.decode()}: {jwt(operator, system, type="account")}
          {account.public_key.decode()}: {jwt(operator, account, type="account", limits=room)}
        }}
    """
    creds = tmp_path / "magi.creds"
    creds.write_text(
        f"-----BEGIN NATS USER JWT-----\n{jwt(account, user, type='user', **unlimited)}\n"
        "------END NATS USER JWT------\n\n"
        f"-----BEGIN USER NKEY SEED-----\n{user.seed.decode()}\n------END USER NKEY SEED------\n"
    )
    async with rehearse(tmp_path, [shipped_nats(secrets, "own.conf", own=config)]) as running:
        url = f"nats://{running.address('nats', 4222)}"
        assert await stores(Settings(nats_url=url, nats_creds=creds))


def key_pair(prefix):
    return nkeys.from_seed(nkeys.encode_seed(os.urandom(32), prefix))


def jwt(issuer, subject, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    header = {"typ": "JWT", "alg": "ed25519-nkey"}
    body = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode()}
    body["nats"] = claims | {"version": 2}
    signed = b".".join(encoded(json.dumps(part).encode()) for part in (header, body))
    return (signed + b"." + encoded(issuer.sign(signed))).decode()


async def test_a_wrong_password_is_reported_and_reaches_no_log(tmp_path, secrets):
    wrong = "not-the-password-at-all"
    logins = {
        "in-a-variable": {
            "MAGI_NATS_URL": "nats://nats:4222",
            "MAGI_NATS_USER": "magi",
            "MAGI_NATS_PASSWORD": wrong,
        },
        "in-the-url": {"MAGI_NATS_URL": f"nats://magi:{wrong}@nats:4222"},
    }
    judges = [
        Container(name, ["magi", "serve", "judge"], env | {"MAGI_LOG_LEVEL": "debug"})
        for name, env in logins.items()
    ]
    async with rehearse(tmp_path, [shipped_nats(secrets), *judges]) as running:
        await eventually(
            lambda: all("authorization violation" in running.log(name).lower() for name in logins),
            within_s=90,
        )
        for name in running.processes:
            assert wrong not in running.log(name)
