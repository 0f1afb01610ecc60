import base64
import hashlib
import json

import pytest

from magi_shared.redaction import find_secrets, mask, mask_json

# Put together here, so that no scanner takes this file for a leak.
NOISE = base64.b64encode(hashlib.sha512(b"magi").digest(), b"aZ").decode().rstrip("=")
TOKENS = [
    "ghp_" + NOISE[:36],
    "AKIA" + NOISE[:16].upper(),
    "sk-ant-" + "api03-" + NOISE,
    "glpat-" + NOISE[:20],
    "xoxb-" + "123-456-" + NOISE[:24],
    "sk_live_" + NOISE[:24],
    "npm_" + NOISE[:36],
]
KEY_LINES = [NOISE[:64], NOISE[10:74], "Zm9v=="]
KEY = "\n".join(
    ["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"]
)


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("before", [0, 6130, 8180])
def test_a_token_is_masked_whole_wherever_it_stands(token, before):
    lead = " " * before
    [secret] = find_secrets(text := f'{lead}use("{token}")  # pragma: allowlist secret')
    assert secret.certain
    assert text[secret.start : secret.end] == token
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize("text", [KEY, json.dumps({"key": KEY}), KEY.replace("\n", "\r\n    ")])
def test_every_line_of_a_private_key_is_masked_and_keeps_its_number(text):
    masked = mask(text)
    assert not any(line in masked for line in KEY_LINES)
    assert masked.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "form",
    ['password = "{}"', "DB_PASSWORD={} run", "postgres://me:{}@db/x", "-H 'Auth: Bearer {}'"],
)
def test_a_value_in_a_secrets_place_is_masked_but_is_not_certain(form):
    text = form.format("hunter2hunter2hunter2")
    assert mask(text) == form.format("[secret:password]")
    assert not find_secrets(text)[0].certain


@pytest.mark.parametrize(
    "text",
    [
        'password="$(rm -rf /tmp/x1)"',
        "token = base64.b64encode(raw)",
        'token_type = "access_token"',
        "commit 25e2bfe0c1d94a7f8b3e6a5d4c2b1a0f9e8d7c6b",
        "-----BEGIN " + "PRIVATE KEY-----\nrm -rf build\n-----END PRIVATE KEY-----",
    ],
)
def test_code_is_never_hidden(text):
    assert mask(text) == text


def test_json_is_masked_by_its_keys_too():
    given = {"password": "hunter2hunter2", "args": [TOKENS[0], 3], "name": "hunter2hunter2"}
    assert mask_json(given) == given | {
        "password": "[secret:password]",
        "args": ["[secret:github-token]", 3],
    }
