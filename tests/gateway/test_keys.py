"""A key's groups and expiry, and its trace in the audit log."""

import pytest

from testbed.sockets import socket_to
from tests.gateway.test_access import ADMIN, close_code, holding, new_key


async def me(magi, key):
    return await magi.http.get("/api/v1/me", headers=holding(key))


async def test_a_caller_is_told_who_they_are(deploy):
    magi = await deploy("gateway", bootstrap_key=ADMIN)
    key = await new_key(magi, "ann", "approve", groups=["SRE ", "On call"], expires_in="30d")

    assert (await me(magi, key["key"])).json() == {
        "owner": "ann",
        "name": None,
        "person": "ann",
        "via": "key",
        "scopes": ["approve"],
        "groups": ["on call", "sre"],
        "expires": key["expires"],
    }
    assert (await me(magi, ADMIN)).json()["scopes"] == ["ask", "read-all", "approve", "admin"]


async def test_a_key_that_expires_ends_its_sockets(deploy):
    magi = await deploy("gateway", bootstrap_key=ADMIN)
    key = await new_key(magi, "ann", expires_in="1s")
    async with socket_to(magi.url, additional_headers=holding(key["key"])) as socket:
        assert await close_code(socket) == 1008

    refused = await me(magi, key["key"])
    assert (refused.status_code, "expired on" in refused.text) == (401, True)


@pytest.mark.parametrize("bad", [{"expires_in": "soon"}, {"expires_in": 0}, {"groups": [""]}])
async def test_a_key_is_not_made_from_a_bad_request(magi, bad):
    refused = await magi.http.post("/api/v1/keys", json={"owner": "ann", **bad})
    assert (refused.status_code, next(iter(bad)) in refused.text) == (400, True)


async def test_each_change_of_a_key_is_audited_once(deploy):
    magi = await deploy("gateway", bootstrap_key=ADMIN)
    key = await new_key(magi, "ann", groups=["sre"])
    for _ in range(2):
        await magi.http.delete(f"/api/v1/keys/{key['id']}", headers=holding(ADMIN))
    await magi.stop("gateway")
    await magi.start("gateway")

    entries = (await magi.http.get("/api/v1/audit", headers=holding(ADMIN))).json()["entries"]
    assert [(entry["action"], entry["by"]) for entry in entries] == [
        ("key_revoked", "admin"),
        ("key_created", "admin"),
        ("key_created", "MAGI_BOOTSTRAP_KEY"),
    ]
    assert entries[0]["about"] == {"key": key["id"], "owner": "ann"}
    assert entries[1]["about"] == entries[0]["about"] | {"scopes": "ask", "groups": "sre"}
