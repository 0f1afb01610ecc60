"""What a model fills in to vote."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from magi_shared.contract.base import AnyCase


class Ballot(BaseModel):
    # The analysis comes first so that it streams, and so that the vote can follow from it.
    # No field is called "reasoning": Claude may refuse that as an attempt to extract its thinking.
    analysis: str = Field("", description="Your review for the reader, in Markdown")
    verdict: Annotated[Literal["approve", "reject"], AnyCase]
    rationale: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(
        description="The deciding point, in about 200 characters"
    )
    confidence: float = Field(ge=0, le=1, strict=True, description="From 0 to 1")


BALLOT_SCHEMA = Ballot.model_json_schema() | {"required": list(Ballot.model_fields)}
