"""Finding secrets in text, and masking them.

The patterns are those of Checkov's detect-secrets. Only they are used: its scanner would check a
secret against its issuer over the network, and would obey an `allowlist` comment in the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from pydantic import JsonValue

_DETECTORS = {
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
}
_NOT_IN_THE_LIBRARY = {
    "Model API Key": r"\bsk-(?:(?:ant|proj|svcacct|or)-[\w-]{32,}|[A-Za-z0-9]{48}\b)",
    "GitHub Token": r"github_pat_\w{60,}",
    "GitLab Token": r"glpat-[\w-]{20,}",
    "Google API Key": r"\bAIza[\w-]{35}",
    "Hugging Face Token": r"\bhf_[A-Za-z]{34}\b",
    "PyPI Token": r"pypi-AgE[\w-]{50,}",
    "Azure Storage Key": r"AccountKey=([A-Za-z0-9+/]{86}==)",
}
_VALUE = r"[\w+/=.~!@#%^*-]"
"""No space, quote or shell operator, so that a mask can never hide a command from its judge."""
_PLAIN = re.compile(rf"(?:{_VALUE}|:)+")
_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(
    r"""(?:\\[rn]|[\s"',#>]|\+\s|[A-Z][\w-]+: [^\n\\]*){0,80}+[+-]?([A-Za-z0-9+/]{16,}={0,2}"""
    r"""|[A-Za-z0-9+/]+={0,2}(?=(?:\\[rn]|[\s"',+]){0,80}-----END))"""
)
_WINDOW = 2048
"""Some patterns take quadratic time, so text is searched in windows that overlap by this much."""


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    certain: bool
    """It has the form that its issuer gives it. Otherwise only its place suggests a secret."""


def find_secrets(text: str) -> list[Secret]:
    """In order, and none overlaps another. A private key gives one for each of its lines."""
    found: list[Secret] = []
    for each in sorted([*_tokens(text), *_private_keys(text)], key=lambda s: (s.start, -s.end)):
        if found and each.start < found[-1].end:
            surer = max(found[-1], each, key=lambda secret: secret.certain)
            found[-1] = surer._replace(start=found[-1].start, end=max(found[-1].end, each.end))
        else:
            found.append(each)
    return found


def mask(text: str, secrets: list[Secret] | None = None) -> str:
    """With `[secret:KIND]` for each secret. Every line keeps its number."""
    pieces, done = [], 0
    for secret in find_secrets(text) if secrets is None else secrets:
        pieces += [text[done : secret.start], f"[secret:{secret.kind.lower().replace(' ', '-')}]"]
        done = secret.end
    return "".join([*pieces, text[done:]])


def mask_json(value: JsonValue, name: str = "") -> JsonValue:
    """Every string in it is masked. Its key counts, as in `{"password": "…"}`."""
    if isinstance(value, dict):
        return {key: mask_json(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [mask_json(each, name) for each in value]
    if not isinstance(value, str):
        return value
    lead = re.sub(r"\W", "_", mask(name)) + '="'
    inside = [s for s in find_secrets(f'{lead}{value}"') if s.start >= len(lead)]
    moved = [s._replace(start=s.start - len(lead), end=s.end - len(lead)) for s in inside]
    return mask(mask(value, moved))


def _tokens(text: str) -> Iterator[Secret]:
    for kind, pattern, certain in _patterns():
        for start in range(0, len(text), 3 * _WINDOW):
            for match in pattern.finditer(text, start, start + 4 * _WINDOW):
                # A group holds the secret, unless it is only the choice of a short prefix.
                group = next((n for n, g in enumerate(match.groups(""), 1) if len(g) > 5), 0)
                value = match[group].strip('"=: \t\r\n') if not group else match[group]
                if _PLAIN.fullmatch(value) and (certain or _looks_random(value)):
                    at = text.index(value, match.start(group))
                    # The keys in AWS's own documentation end in this word.
                    yield Secret(kind, at, at + len(value), certain and "EXAMPLE" not in value)


def _looks_random(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _private_keys(text: str) -> Iterator[Secret]:
    """The library finds only a key's first line."""
    for block in _KEY_BLOCK.finditer(text):
        at = block.end()
        while line := _KEY_LINE.match(text, at):
            yield Secret("Private Key", *line.span(1), certain=True)
            at = line.end()


@cache
def _patterns() -> list[tuple[str, re.Pattern[str], bool]]:
    from detect_secrets.plugins.keyword import DENYLIST

    plugins = [
        getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        for module, name in _DETECTORS.items()
    ]
    named = rf"(?i:{'|'.join(DENYLIST)})\w{{0,30}}"
    after_a_name = [
        rf"""\\?["']?\]? ?(?::=|=>|[:=]) ?\\?["']({_VALUE}{{8,}})\\?["']""",
        r"""=([\w+/=~!@#%^*-]{8,})(?=[\s"'&;]|$)""",
        r": ([\w+/=~!@#%^*-]{12,})\r?$",
    ]
    by_place = [
        rf"(?m){named}(?:{'|'.join(after_a_name)})",
        rf"\b(?:Bearer|Basic) ({_VALUE}{{16,}})",
        r"://[\w.%-]*:([\w+=.~!%^*-]{6,})@",
    ]
    return [
        *((p.secret_type, pattern, True) for p in plugins for pattern in p.denylist),
        *((kind, re.compile(pattern), True) for kind, pattern in _NOT_IN_THE_LIBRARY.items()),
        *(("Password", re.compile(pattern), False) for pattern in by_place),
    ]
