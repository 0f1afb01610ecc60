"""Keys that were added after the first release, and how a service that lacks one is kept off.

A case lists in `needs` each such key that its request, its council or one of its agents uses.
Any service may read the case, but only one that knows them all may work on it.
"""

from collections.abc import Iterable

from pydantic import BaseModel

from magi_shared.contract.errors import Refusal

_BALLOT = ("options", "ordered", "rubric", "pass_mark")
_OVERSIGHT = ("approvers", "notify", "expires")

ADDED = {
    *(f"request.{key}" for key in ("background", "stream", "metadata", "review", *_BALLOT)),
    *(f"council.{key}" for key in ("stages", "findings", "redact", "overrule", *_BALLOT)),
    *("request.leave_out", "request.about", "council.precedents", "seat.focus"),
    *(f"{kind}.{key}" for kind in ("council", "agent") for key in _OVERSIGHT),
}
"""Each is `request.`, `council.`, `seat.` or `agent.`, and then the key."""


def later_keys(kind: str, given: BaseModel) -> set[str]:
    """Those that are used. One that is set to its default changes nothing."""
    fields = type(given).model_fields
    return {
        f"{kind}.{name}"
        for name in given.model_fields_set
        if f"{kind}.{name}" in ADDED
        and getattr(given, name) != fields[name].get_default(call_default_factory=True)
    }


class NeedsUpgrade(Refusal):
    def __init__(self, keys: Iterable[str]) -> None:
        message = f"This service is too old for {', '.join(sorted(keys))}. Finish the upgrade"
        super().__init__("unavailable", message, retry_after_s=1)


def require_known(needs: Iterable[str]) -> None:
    if unknown := set(needs) - ADDED:
        raise NeedsUpgrade(unknown)


def unset(value: object) -> bool:
    """For `exclude_if`: what an earlier release has never heard of is stored only if it is used."""
    return not value
