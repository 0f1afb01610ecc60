"""A choice of one among options, which may be ordered."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ConfigDict

from magi_shared.contract.ballots import Option, find_name
from magi_shared.contract.errors import quote
from magi_shared.contract.result import Final, Vote
from magi_shared.contract.seats import Seat
from magi_shared.domain.ballots.kind import (
    Analysis,
    BallotKind,
    Confidence,
    Decision,
    Json,
    Marks,
    Rationale,
    exact,
    middle,
    must_agree,
    schema_of,
)
from magi_shared.domain.wording import Words, described


class ChoiceBallot(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    analysis: Analysis = ""
    choice: str
    rationale: Rationale
    confidence: Confidence


class Choice(BallotKind):
    prompt, form = "choose", ChoiceBallot

    def briefing(self, seat: Seat) -> str:
        lead = "in order along a scale" if self.council.ordered else "in no particular order"
        lines = (described(quote(o.name, 400), o.description) for o in self._shown_to(seat))
        return "\n- ".join([f"The options, {lead}:", *lines])

    def schema(self, seat: Seat) -> Json:
        names = [option.name for option in self._shown_to(seat)]
        return schema_of(ChoiceBallot, choice={"type": "string", "enum": names})

    def _shown_to(self, seat: Seat) -> Sequence[Option]:
        """Models favour a position, so seats differ in their order, and above all in its head.

        A seat's order is the same in every case, so its prompt can be cached and calibrated.
        """
        options = self.council.options
        if self.council.ordered:
            return options
        first = options[self.council.seats.index(seat) % len(options)]
        draw = random.Random(seat.name)
        # Of Python's draws, only `random` is promised to stay the same in later versions.
        return [first, *sorted((o for o in options if o != first), key=lambda _: draw.random())]

    def marks(self, ballot: ChoiceBallot) -> Marks:
        if not (name := find_name(self.council.option_names, ballot.choice)):
            raise ValueError(f"'choice' is {quote(ballot.choice)}, which is not one of the options")
        return Marks(verdict="choose", choice=name)

    def decide(self, votes: Sequence[Vote]) -> Decision:
        chosen = {vote.agent_name: vote.choice for vote in votes if vote.choice}
        choice = self._median(chosen) if self.council.rule == "median" else self._majority(chosen)
        if any(chosen.get(name) != choice for name in must_agree(self.council)):
            choice = None
        count = dict(Counter(chosen.values()).most_common())
        return Decision(verdict="chosen" if choice else "held", choice=choice, choice_count=count)

    def _majority(self, chosen: Mapping[str, str]) -> str | None:
        weights = {seat.name: exact(seat.weight) for seat in self.council.seats}
        for option in set(chosen.values()):
            behind = sum(weights[seat] for seat, choice in chosen.items() if choice == option)
            if 2 * behind > sum(weights.values()):
                return option
        return None

    def _median(self, chosen: Mapping[str, str]) -> str | None:
        names = self.council.option_names
        places = {
            place
            for missing in (names[0], names[-1])
            for place in middle(
                (names.index(chosen.get(seat.name, missing)), seat.weight)
                for seat in self.council.seats
            )
        }
        return names[places.pop()] if len(places) == 1 else None

    def tally_in_words(self, final: Final, words: Words) -> str:
        counts = (final.choice_count or {}).items()
        told = words["comma"].join(words["chose"].format(option=o, count=n) for o, n in counts)
        return words["choice"].format(choice=final.choice, count=told) if final.choice else told
