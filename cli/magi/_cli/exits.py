"""Exit codes. Gates act on them, so nothing but a ruling may exit with 0 or 1."""

from enum import IntEnum


class Exit(IntEnum):
    APPROVED = 0
    REJECTED = 1
    BAD_INPUT = 2
    HELD = 3
    NO_DECISION = 4
    INTERRUPTED = 130


def for_result(mode: str, status: str, verdict: str | None) -> Exit:
    if status == "waiting":
        return Exit.HELD
    if status != "completed":
        return Exit.NO_DECISION
    if mode in ("chat", "followup", "task"):
        return Exit.APPROVED
    rulings = {"approved": Exit.APPROVED, "rejected": Exit.REJECTED, "held": Exit.HELD}
    return rulings.get(verdict or "", Exit.NO_DECISION)


def for_refusal(code: str) -> Exit:
    mendable = code in ("invalid_request", "too_large", "conflict", "not_found")
    return Exit.BAD_INPUT if mendable else Exit.NO_DECISION
