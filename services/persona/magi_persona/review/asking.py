"""What a seat is asked in one round of a review: to read a part, or to check findings."""

import inspect

from magi_persona.config.agent import Agent
from magi_persona.prompting import prompt
from magi_persona.review.forms import checking_schema, reading_schema
from magi_persona.runtime.tool import Tool
from magi_shared.contract.change import ReadFile, SearchCode
from magi_shared.contract.seats import Seat
from magi_shared.domain.case_state import Claim
from magi_shared.domain.review.material import background, put_to_check
from magi_shared.models.material import fenced
from magi_shared.models.vocabulary import Call, Message, Thinking
from magi_shared.stores.changes import InParts

REPOSITORY_TOOLS = {
    name: Tool(name, inspect.getdoc(form) or "", form.model_json_schema(), run=None)
    for name, form in {"read_file": ReadFile, "search_code": SearchCode}.items()
}
"""They run in the client, which has the repository."""


def review_call(agent: Agent, claim: Claim, seat: Seat, under: InParts, has_tools: bool) -> Call:
    request, progress, (change, parts) = claim.request, claim.review, under
    assert request
    assert request.review
    assert progress
    if claims := progress.put_to(seat.name):
        system = prompt("review_check").format(title=seat.name)
        # A finding of an earlier review may have been mended anywhere in the new push.
        push = parts[0].text if len(parts) == 1 and any(c.state == "open" for c in claims) else ""
        material = [push, put_to_check(claims, change)]
        asked, schema = "Check each claim.", checking_schema(len(claims))
    else:
        focus = claim.council.focus.get(seat.name) or agent.role_description
        system = prompt("review").format(title=seat.name, focus=focus.strip())
        material = [background(change, request.review.part_size), parts[progress.part].text]
        asked, schema = (
            "Review the lines marked - or +.",
            reading_schema(parts[progress.part].paths),
        )
        if len(parts) > 1:
            asked += f" This is part {progress.part + 1} of {len(parts)}; the rest is read apart."
        if change.previous:
            asked += " Only what is new since the last review is shown."
    told = [system, claim.council.instructions.strip(), prompt("review_tools") * has_tools]
    shown = [fenced("context", each) for each in material if each]
    if any("[secret:" in each for each in material):
        shown.append(prompt("review_masked"))
    budget = agent.thinking_budget_tokens
    return Call(
        system="\n\n".join(filter(None, told)),
        messages=(Message("user", "\n\n".join([*shown, asked])),),
        schema=schema,
        thinking=Thinking(agent.interleaved_thinking, budget) if budget else None,
        max_tokens=agent.max_tokens,
        steady=True,
    )
