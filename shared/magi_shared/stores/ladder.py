"""Calibrating a council, with its precedents if it has any. Importing this imports SciPy."""

import asyncio
from collections.abc import Sequence

from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.precedents import (
    FitRequest,
    LeftOverRequest,
    PastCase,
    PrecedentCalibration,
)
from magi_shared.contract.trust import PrecedentFit
from magi_shared.evaluation.fitting import Calibration, calibrate
from magi_shared.evaluation.ladder import calibrate_ladder, precedents_risk
from magi_shared.evaluation.trials import Trial
from magi_shared.stores.connection import Bus

_AT_ONCE = 50
"""Even with every character escaped, their words fit one NATS message."""


async def calibrate_council(
    bus: Bus,
    council: Council,
    owner: str,
    trials: Sequence[Trial],
    max_error: float,
    confidence: float,
) -> Calibration:
    """`trials` are the seats', and may be none. Those from a file count as cases of `owner`."""
    if not council.precedents:
        return await asyncio.to_thread(calibrate, trials, max_error, confidence)
    risk = precedents_risk(council, trials, max_error, confidence)
    found = await _fitted(bus, FitRequest(council=council, max_error=max_error, risk=risk))
    if found.fit.rung:
        trials = await _left_over(bus, council, owner, found.fit, trials)
    return await asyncio.to_thread(calibrate_ladder, found, trials, max_error, confidence, risk)


async def _fitted(bus: Bus, wanted: FitRequest) -> PrecedentCalibration:
    """It waits for a recorder that is catching up, or embedding what was just imported."""
    while True:
        try:
            return await bus.recorder.fit(wanted)
        except Refusal as refusal:
            if not refusal.retry_after_s:
                raise
            await asyncio.sleep(refusal.retry_after_s)


async def _left_over(
    bus: Bus, council: Council, owner: str, fit: PrecedentFit, trials: Sequence[Trial]
) -> list[Trial]:
    left = []
    for start in range(0, len(trials), _AT_ONCE):
        some = trials[start : start + _AT_ONCE]
        cases = [PastCase(id=trial.key, group=trial.group, wording=trial.text) for trial in some]
        wanted = LeftOverRequest(council=council, owner=owner, fit=fit, cases=cases)
        reaching = (await bus.recorder.left_over(wanted)).reaches_seats
        left += [trial for trial, reaches in zip(some, reaching, strict=True) if reaches]
    return left
