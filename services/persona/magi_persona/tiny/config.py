"""The `tiny:` key of an agent file."""

from typing import Annotated, Literal

from pydantic import Field

from magi_shared.contract.base import AnyCase, Strict


class Example(Strict):
    question: str = Field(min_length=1)
    verdict: Annotated[Literal["approve", "reject"], AnyCase]
    reason: str = Field(min_length=1, description="What follows the lens's opening")


class TinyConfig(Strict):
    """A persona as a tiny model can play it: shown by example, since it cannot follow a brief."""

    role: str = Field(min_length=1, description="Who is speaking, in a sentence or two")
    opening: str = Field(min_length=1, description="The words that each example's reason follows")
    examples: tuple[Example, ...] = Field(min_length=2)
    threshold: float = Field(
        0.5, gt=0, lt=1, description='The share of "good" against "bad" above which it approves'
    )
