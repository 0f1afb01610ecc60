"""What was spent, by agent, model and day (in UTC)."""

from datetime import date

from magi_shared.contract.base import Frozen
from magi_shared.contract.result import Usage


class Spent(Usage):
    day: date
    agent: str
    model: str | None


class Ledger(Frozen):
    rows: list[Spent]
    total: Usage
