"""A council: who votes, and how the votes count."""

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.later_keys import unset
from magi_shared.contract.request import OnSplit, Request, Rule
from magi_shared.contract.seats import COUNCIL, Seat

MAX_SEATS = 64


class Council(Frozen):
    name: str = "default"
    description: str = ""
    seats: tuple[Seat, ...] = COUNCIL
    instructions: str = Field("", description="Added to every seat's prompt")
    rule: Rule = "majority"
    on_split: OnSplit = "rule"
    rounds: int = Field(2, description="The most rounds of voting in a debate, the first included")
    needs: frozenset[str] = Field(
        frozenset(), exclude_if=unset, description="The keys of its file that a first release lacks"
    )

    def adjusted_for(self, request: Request) -> "Council":
        """With what the request asks for. It may tighten a council, and never loosen one."""
        asked = request.model_dump(include={"rule", "on_split"} & request.model_fields_set)
        amended = self.model_copy(update=asked)
        if self.rule == "unanimous" != amended.rule:
            raise self._loosened("its rule is unanimous")
        # A debate can talk a lone dissenter round, so only the default may be asked for one.
        open_to_debate = self.name == "default" and self.on_split == "rule"
        if amended.on_split not in (self.on_split, "human") and not open_to_debate:
            raise self._loosened(f"its on_split is {self.on_split}")
        if request.agent_configs and self.name != "default":
            raise self._loosened("agent_configs would change its seats")
        return amended

    def _loosened(self, why: str) -> Refusal:
        message = f"A request may tighten the council {self.name}, and not loosen it: {why}"
        return Refusal("invalid_request", message)
