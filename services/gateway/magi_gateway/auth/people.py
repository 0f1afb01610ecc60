"""From what an OpenID provider says of someone to who they are here, and their scopes. Pure."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from magi_shared.contract.keys import fingerprint
from magi_shared.contract.sessions import Person

_EVERYONE = "*"
_NAME_CHARS = 100


def owner_of(issuer: str, subject: str) -> str:
    """A subject may be any text, and is unique only for its issuer. An address can change hands."""
    return f"oidc-{fingerprint(json.dumps([issuer, subject]))[:32]}"


def person_in(claims: Mapping[str, Any], groups_claim: str) -> Person:
    issuer, subject = claims["iss"], str(claims["sub"])
    given = claims.get(groups_claim)
    groups = given if isinstance(given, list) else [given]
    return Person(
        owner=owner_of(issuer, subject),
        issuer=issuer,
        subject=subject,
        name=_name_in(claims),
        groups=sorted({group.strip().lower() for group in groups if isinstance(group, str)}),
    )


def scopes_of(groups: Iterable[str], granted: Mapping[str, Iterable[str]]) -> frozenset[str]:
    return frozenset(scope for group in (_EVERYONE, *groups) for scope in granted.get(group, ()))


def _name_in(claims: Mapping[str, Any]) -> str:
    unverified = claims.get("email_verified") in (False, "false")
    address = None if unverified else claims.get("email")
    name = address or claims.get("preferred_username") or claims.get("name") or claims["sub"]
    return "".join(filter(str.isprintable, str(name)))[:_NAME_CHARS]
