"""The cap on cost. Pure."""

from dataclasses import dataclass

from magi_shared.contract.result import Usage


@dataclass
class CostCap:
    cap: float | None
    spent: float
    dearest: float
    """The most that one case has cost, which is set aside for each that starts."""
    priced: bool = False
    unpriced: bool = False

    def allows(self, cases: int) -> bool:
        """Whether this many may be open at once. Until one has shown the price, only one may."""
        if self.cap is None:
            return True
        if self.unpriced or (cases > 1 and not (self.priced or self.dearest)):
            return False
        return round(self.spent + cases * self.dearest, 8) <= self.cap

    def charge(self, usd: float, usage: Usage) -> None:
        self.spent += usd
        self.dearest = max(self.dearest, usage.cost_usd or 0)
        self.priced |= usage.cost_usd is not None
        self.unpriced |= usage.cost_usd is None and usage != Usage()

    def why_it_stops(self) -> str:
        if self.unpriced:
            return "A model's price is unknown, so --max-cost cannot be kept. Run without it"
        return f"One more row could take the cost past ${self.cap:g}. Raise --max-cost to go on"
