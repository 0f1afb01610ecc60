"""A click on a button in Slack, as the word of the person whom that member is known to be."""

import re
from contextlib import suppress
from importlib.util import find_spec
from typing import Literal
from urllib.parse import parse_qs

import aiohttp
import structlog
from pydantic import Field

from magi_gateway.application import human_decisions
from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.notices import Button
from magi_shared.contract.pending import Decision, PersonsRuling, Unfinished
from magi_shared.contract.request import is_id
from magi_shared.settings import Settings
from magi_shared.stores.notices import Notices

_MEMBER_ID = re.compile(r"[UW][A-Z0-9]{2,}")
_REASONS = {
    "approve": "Approved in Slack",
    "reject": "Denied in Slack",
    "choose": "Chosen in Slack",
}


class _Member(Frozen):
    id: str


class _Action(Frozen):
    value: str | None = None


class Click(Frozen):
    """What MAGI reads of Slack's `block_actions` payload."""

    type: Literal["block_actions"]
    user: _Member
    response_url: str
    actions: list[_Action] = Field(min_length=1, max_length=1)


def members(settings: Settings) -> dict[str, str]:
    """The owner that each Slack member is. Raises a `Refusal` if clicks could never work."""
    if settings.slack_signing_secret and not find_spec("slack_sdk"):
        raise Refusal(
            "invalid_request",
            "MAGI_SLACK_SIGNING_SECRET needs the `notify` extra. "
            "Install magi-council[notify], or unset it",
        )
    found: dict[str, str] = {}
    for place, entry in enumerate(settings.slack_users, 1):
        member, _, owner = entry.partition("=")
        if not (_MEMBER_ID.fullmatch(member.upper()) and is_id(owner)):
            message = "must be a member's id and an owner, with no spaces, as in U012AB3CD=ann"
            raise Refusal("invalid_request", f"Entry {place} of MAGI_SLACK_USERS {message}")
        if found.setdefault(member.upper(), owner) != owner:
            raise Refusal("invalid_request", f"MAGI_SLACK_USERS gives {member} two owners")
    return found


def verified(settings: Settings, body: bytes, timestamp: str, signature: str) -> Click:
    """Only what Slack has signed in the last five minutes is read."""
    secret = settings.slack_signing_secret
    if not (secret and secret.get_secret_value().strip()):
        raise Refusal("unauthorized", "This server takes no clicks. Set MAGI_SLACK_SIGNING_SECRET")
    from slack_sdk.signature import SignatureVerifier

    verifier = SignatureVerifier(secret.get_secret_value().strip())
    # The SDK overflows on a timestamp of hundreds of digits.
    if len(timestamp) > 12 or not verifier.is_valid(body, timestamp, signature):
        raise Refusal("unauthorized", "Slack did not sign this, or not in the last five minutes")
    with suppress(KeyError, ValueError):
        return Click.model_validate_json(parse_qs(body.decode())["payload"][0])
    raise Refusal("invalid_request", "This is not a click on a button")


async def take(service: CaseService, click: Click, signature: str) -> str | None:
    """What to tell whoever clicked, unless the message itself is about to say it."""
    if not (value := click.actions[0].value):
        return None  # Slack reports a click on the link too.
    try:
        return await _decide(service, click.user.id, _button(value), signature)
    except Refusal as refusal:
        structlog.get_logger().info("click refused", member=click.user.id, code=refusal.code)
        return f"That was not counted. {refusal}."


async def tell_clicker(click: Click, text: str) -> None:
    """In a note that only they see."""
    from slack_sdk.webhook.async_client import AsyncWebhookClient

    note = {"type": "section", "text": {"type": "plain_text", "text": text[:3000], "emoji": False}}
    try:
        answer = await AsyncWebhookClient(click.response_url, timeout=10).send(
            text="About your click",
            blocks=[note],
            response_type="ephemeral",
            replace_original=False,
        )
        fault = None if answer.status_code == 200 else f"HTTP {answer.status_code}"
    except (aiohttp.ClientError, TimeoutError) as error:
        fault = type(error).__name__
    if fault:
        structlog.get_logger().warning("reply to a click failed", fault=fault)


def _button(value: str) -> Button:
    with suppress(ValueError):
        return Button.model_validate_json(value)
    raise Refusal("invalid_request", "This button is not one of MAGI's")


async def _decide(service: CaseService, member: str, button: Button, signature: str) -> str | None:
    bus, posted = service.bus, await service.bus.pending.find(button.pending_id)
    pending = posted.pending if posted and posted.pending.ts == button.asked else None
    if not (pending and await bus.pending.still_waits(pending)):
        raise Refusal("conflict", "This is no longer waiting")
    # Before the person's rights, so that a click which was refused cannot be played again later.
    if not await Notices(bus.work).is_new_click(pending, signature):
        raise Refusal("conflict", "This click has been handled already")
    caller = await _person(service, member)
    repeats = any(each.person == caller.owner for each in await bus.signatures.on(pending.id))
    reason = _REASONS[button.says]
    outcome: object
    if pending.kind == "approval":
        decision = Decision(approved=button.says == "approve", reason=reason)
        outcome = await human_decisions.approve(service, caller, pending.id, decision)
    else:
        said = {"choice": button.choice} if button.choice else {"verdict": button.says}
        ruling = PersonsRuling.model_validate(said | {"reason": reason})
        outcome = await human_decisions.rule(service, caller, pending.case_id, ruling)
    if not isinstance(outcome, Unfinished):
        return None
    if repeats:
        raise Refusal("conflict", "You have already answered, and each person counts once")
    return f"You are counted, as {len(outcome.signed_by)} of the {outcome.needed} that it takes."


async def _person(service: CaseService, member: str) -> Caller:
    """They may do what their session or their keys may, so revoking those ends their say here."""
    if not (owner := members(service.settings).get(member)):
        message = f"MAGI does not know who you are. An admin can add {member} to MAGI_SLACK_USERS"
        raise Refusal("forbidden", message)
    if signed_in := await service.sessions.caller_for(owner):
        return signed_in
    keys = [
        key
        for key in await service.api_keys.keys()
        if key.owner == owner and key.in_force and {"approve", "admin"}.intersection(key.scopes)
    ]
    if not keys and service.api_keys.required:
        message = f"You are {owner}, who is not signed in and has no valid key that may approve"
        raise Refusal("forbidden", message)
    groups = frozenset(group for key in keys for group in key.groups)
    return Caller(owner, frozenset({"approve"}), groups=groups)
