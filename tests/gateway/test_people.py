"""What is made of a provider's claims, and of the settings for signing in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.responses import Response

from magi_gateway.auth.cookies import SESSION, Cookies
from magi_gateway.auth.openid import Provider
from magi_gateway.auth.people import owner_of, person_in, scopes_of
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import is_id
from magi_shared.settings import Settings

ISSUER = "https://id.example.com"
COMPLETE = {
    "oidc_issuer": ISSUER,
    "oidc_client_id": "magi",
    "group_scopes": {"*": "ask"},
    "public_url": "https://magi.example.com",
}


def person(**claims):
    return person_in({"iss": ISSUER, "sub": "42", **claims}, "groups")


@given(st.text(), st.text())
def test_every_subject_has_an_owner_of_its_own(one, other):
    assert is_id(owner_of(ISSUER, one))
    assert (owner_of(ISSUER, one) == owner_of(ISSUER, other)) == (one == other)
    assert owner_of(ISSUER, f"/{one}") != owner_of(f"{ISSUER}/", one)


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"email": "ann@example.com", "name": "Ann"}, "ann@example.com"),
        ({"email": "boss@example.com", "email_verified": False, "name": "Ann"}, "Ann"),
        ({"preferred_username": "a\nn\u202en\x1b"}, "ann"),
        ({}, "42"),
    ],
)
def test_a_name_is_only_for_show(claims, name):
    assert (person(**claims).name, person(**claims).owner) == (name, person().owner)


@pytest.mark.parametrize(
    ("groups", "scopes"),
    [(["On Call", 7], {"ask", "read-all"}), ("on call", {"ask", "read-all"}), (None, {"ask"})],
)
def test_groups_give_scopes_in_any_letter_case(groups, scopes):
    granted = Settings(group_scopes='{"*": "ask", "ON CALL": ["Read all"]}').group_scopes
    assert scopes_of(person(groups=groups).groups, granted) == scopes


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"oidc_issuer": None}, "MAGI_OIDC_ISSUER"),
        ({"oidc_client_id": None}, "MAGI_OIDC_CLIENT_ID"),
        ({"group_scopes": {}}, "MAGI_GROUP_SCOPES"),
        ({"public_url": "magi.example.com"}, "MAGI_PUBLIC_URL"),
        ({"oidc_issuer": "http://id.example.com"}, "https"),
        ({"oidc_issuer": f"{ISSUER}/.well-known/openid-configuration"}, "before /.well-known/"),
    ],
)
def test_settings_that_could_not_work_are_refused_by_name(change, named):
    with pytest.raises(Refusal, match=named):
        Provider(Settings(**COMPLETE | change))


def test_behind_tls_the_cookie_is_for_that_host_alone():
    Cookies("https://magi.example.com/").put(response := Response(), SESSION, "secret", 60)
    assert response.headers["set-cookie"] == (
        "__Host-magi_session=secret; HttpOnly; Max-Age=60; Path=/; SameSite=lax; Secure"
    )
