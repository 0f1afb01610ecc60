"""A council: who votes, and how the votes count."""

from typing import Any, Literal, get_args

from pydantic import Field, StrictBool, model_validator

from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.base import Frozen, Strict
from magi_shared.contract.errors import Refusal
from magi_shared.contract.later_keys import unset
from magi_shared.contract.oversight import Oversight
from magi_shared.contract.request import OnSplit, Request, Rule
from magi_shared.contract.seats import COUNCIL, Seat, Stage

MAX_SEATS = 64
MEDIAN_NEEDS_ORDER = "The rule median is for options that are `ordered`"


class PrecedentUse(Strict):
    """What a council does with the cases that people have decided."""

    show: int = Field(0, ge=0, le=20, strict=True, description="How many its seats see")
    decide: StrictBool = Field(False, description="Under a policy, they may rule alone")
    share: StrictBool = Field(False, description="One owner's serve in another's cases")

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, given: object) -> object:
        return {str(k).lower(): v for k, v in given.items()} if isinstance(given, dict) else given


class Council(Frozen, BallotTerms, Oversight):
    name: str = "default"
    description: str = ""
    seats: tuple[Seat, ...] = COUNCIL
    instructions: str = Field("", description="Added to every seat's prompt")
    rule: Rule = "majority"
    on_split: OnSplit = "rule"
    rounds: int = Field(2, description="The most rounds of voting in a debate, the first included")
    stages: tuple[Stage, ...] = Field(
        (), exclude_if=unset, description="The order in which the seats are asked"
    )
    findings: bool = Field(False, exclude_if=unset, description="It reviews a change to code")
    focus: dict[str, str] = Field(
        default_factory=dict, exclude_if=unset, description="In a review, by seat"
    )
    redact: tuple[Literal["secrets"], ...] = Field(
        (), exclude_if=unset, description="What is masked before a request is stored"
    )
    overrule: bool = Field(False, exclude_if=unset, description="A closed ruling may be set aside")
    precedents: PrecedentUse | None = Field(None, exclude_if=unset)
    adjusted: tuple[str, ...] = Field(
        (), exclude_if=unset, description="In a case: what its request changed"
    )
    needs: frozenset[str] = Field(
        frozenset(), exclude_if=unset, description="The keys of its file that a first release lacks"
    )

    def adjusted_for(self, request: Request) -> "Council":
        """With what the request asks for. It may tighten a council, and never loosen one."""
        asked = request.model_dump(include={"rule", "on_split"} & request.model_fields_set)
        amended = self.model_copy(update=asked | self._terms_for(request))
        if self.findings or request.review:
            return self._for_review(request, amended)
        if amended.rule == "median" and not amended.ordered:
            raise Refusal("invalid_request", MEDIAN_NEEDS_ORDER)
        stricter = get_args(Rule).index(amended.rule) - get_args(Rule).index(self.rule)
        # An ordered choice that a request brings has no rule yet, unless that is unanimity.
        if stricter < 0 and (self.options or self.rule == "unanimous"):
            raise self._loosened(f"its rule is {self.rule}")
        # A debate can talk a lone dissenter round, so only the default may be asked for one.
        open_to_debate = self.name == "default" and self.on_split == "rule"
        if amended.on_split not in (self.on_split, "human") and not open_to_debate:
            raise self._loosened(f"its on_split is {self.on_split}")
        if request.agent_configs and self.name != "default":
            raise self._loosened("agent_configs would change its seats")
        amended = amended.model_copy(update={"adjusted": self._changes(amended, request)})
        if stricter > 0:
            unscreened = tuple(Stage(seats=stage.seats) for stage in self.stages)
            return amended.model_copy(update={"stages": unscreened})
        return amended

    def _changes(self, amended: "Council", request: Request) -> tuple[str, ...]:
        changed = {
            "rule": amended.rule != self.rule,
            "on_split": amended.on_split != self.on_split,
            "ballot": amended.terms() != self.terms(),
            "agent_configs": request.agent_configs,
        }
        return tuple(key for key, differs in changed.items() if differs)

    def _for_review(self, request: Request, amended: "Council") -> "Council":
        if not request.review:
            why = "reviews a change to code. Ask it with `magi review`"
        elif not self.findings:
            why = "gives no findings. Name one whose file has `findings: true`"
        elif amended != self or request.agent_configs:
            why = "rules by its findings, and takes no rule, on_split or agent_configs"
        else:
            return self
        raise Refusal("invalid_request", f"The council {self.name} {why}")

    def _terms_for(self, request: Request) -> dict[str, Any]:
        asked, own = request.terms(), self.terms()
        if not asked or (self.name == "default" and not own):
            return asked
        if asked | {"pass_mark": None} != own | {"pass_mark": None}:
            kind = "its own options" if self.options else "its own rubric" if own else "yes or no"
            message = f"The council {self.name} votes on {kind}, and a request cannot change that"
            raise Refusal("invalid_request", message)
        if asked.get("pass_mark", 0) < own.get("pass_mark", 0):
            raise self._loosened(f"its pass_mark is {self.pass_mark}")
        return asked

    def _loosened(self, why: str) -> Refusal:
        message = f"A request may tighten the council {self.name}, and not loosen it: {why}"
        return Refusal("invalid_request", message)
