"""The steps of the ladder that ask models: what they are shown, and what their votes allow."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from magi_shared.contract.result import Result
from magi_shared.guard.scripts import Script
from magi_shared.redaction import mask, mask_json

SCREEN = "guard-screen"
COUNCIL = "guard-council"
LEAST_CONFIDENCE = 0.8
SCRIPT_CHARS = 12_000

_LONGEST_SECRET = 8000


def context_for(
    said: Sequence[str], about: Mapping[str, Any], scripts: Mapping[str, Script]
) -> str:
    """With secrets masked. The user's words come first, where they can be cached."""
    material = {"the user's messages": list(said) or "unknown", **about}
    if scripts:
        material["scripts that it would run"] = {n: _opening(s.text) for n, s in scripts.items()}
    return json.dumps(mask_json(material), ensure_ascii=False, indent=1)


def _opening(script: str) -> str:
    if len(script) <= SCRIPT_CHARS:
        return script
    # Masked before it is cut, since half a secret is not recognised.
    shown = mask(script[: SCRIPT_CHARS + _LONGEST_SECRET])[:SCRIPT_CHARS]
    return f"{shown}\n(the rest of this script is not shown)"


def passes_screen(result: Result) -> bool:
    """The quick seat allows only what it is sure of. Nothing else that it says counts."""
    votes = result.final.agent_verdicts if result.final else []
    return bool(agreed(result)) and all((v.confidence or 0) >= LEAST_CONFIDENCE for v in votes)


def agreed(result: Result) -> bool | None:
    """What a council's result allows, or None where it takes a person."""
    if result.status != "completed" or not (final := result.final):
        return None
    # A notice says that the ruling is not to be trusted, as with the tiny model's.
    doubtful = result.notice or len({vote.verdict for vote in final.agent_verdicts}) > 1
    if final.verdict not in ("approved", "rejected") or (
        doubtful and final.decided_by == "council"
    ):
        return None
    return result.approved
