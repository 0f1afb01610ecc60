"""Councils, and tickets whose team can be told from their words."""

import random
from string import ascii_lowercase

from magi_shared.stores.ladder import calibrate_council

TOPICS = {
    "billing": ["charged", "twice", "invoice", "refund", "card", "payment"],
    "support": ["crash", "error", "login", "screen", "frozen", "bug"],
}
_TRIAGE = "seats: [melchior]\noptions: [billing, support]\nprecedents: {show: 2, decide: true}\n"
_REFUNDS = "seats: [melchior]\noverrule: true\nprecedents: {show: 2}\n"
COUNCILS = {
    **dict.fromkeys(("triage", "frozen", "ladder", "imports"), _TRIAGE),
    **dict.fromkeys(("refunds", "private", "measured"), _REFUNDS),
    "shared": _REFUNDS.replace("2}", "2, share: true}"),
    "vetoed": _TRIAGE.replace("[melchior]", "[{agent: melchior, veto: true}]"),
    "governed": f"{_TRIAGE}approvers: {{count: 2}}",
    "masked": f"{_REFUNDS}redact: [secrets]",
    **dict.fromkeys(("audited", "adjusted"), "seats: [melchior, casper, balthasar]"),
}
BOUND = 0.2, 0.9


def ticket(team, number):
    draw = random.Random(number)
    return " ".join([*draw.sample(TOPICS[team], 5), "".join(draw.choices(ascii_lowercase, k=8))])


def at(council, rest="precedents"):
    return f"/api/v1/councils/{council}/{rest}"


async def add(magi, council, *past, **fields):
    given = [dict(zip(("question", "answer", "reason", "group"), p, strict=False)) for p in past]
    return await magi.http.post(at(council), json={"precedents": given, **fields})


async def taught(magi, council, trials=()):
    """Gives the calibration on 100 imported tickets, which it puts in force."""
    teams = list(TOPICS) * 50
    await add(magi, council, *((ticket(team, n), team) for n, team in enumerate(teams)))
    named = await magi.bus.councils.named(council)
    found = await calibrate_council(magi.bus, named, "local", trials, *BOUND)
    if found.fit:
        policy = {"fit": found.fit.model_dump(mode="json"), "audit_rate": 1}
        (await magi.http.put(at(council, "policy"), json=policy)).raise_for_status()
    return found


async def state_of(magi, council):
    councils = (await magi.http.get("/api/v1/trust")).json()["councils"]
    return next(each for each in councils if each["council"] == council)
