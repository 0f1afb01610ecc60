"""Checking each agent and its models, with a real call from where it runs."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from itertools import chain

from nats.errors import NoRespondersError

from magi._ops.doctor.findings import Finding, fault, ok, warning
from magi_persona.config.agent import Agent
from magi_persona.model_pool import ModelPool
from magi_persona.model_probe import LONGEST_TRY_S, ModelProbe, ProbeReport, probe_subject
from magi_shared.contract.seats import CLERK, COUNCIL
from magi_shared.models.pacer import Pacers
from magi_shared.settings import Settings
from magi_shared.stores.agent_registry import Card
from magi_shared.stores.connection import Bus

_SEATED = [seat.agent for seat in (*COUNCIL, CLERK)]
_SET_A_MODEL = "Set ANTHROPIC_API_KEY or MAGI_MODEL"


async def check_running(bus: Bus) -> list[Finding]:
    cards = {card.name: card for card in await bus.agents.cards()}
    asked = (_ask(bus, name, cards.get(name)) for name in dict.fromkeys([*_SEATED, *cards]))
    return list(chain.from_iterable(await asyncio.gather(*asked)))


async def check_here(bus: Bus, agents: Sequence[Agent], settings: Settings) -> list[Finding]:
    async with aclosing(
        ModelPool(agents, settings, bus.agents, Pacers(settings.backoff_s))
    ) as pool:
        probe = ModelProbe(pool, settings)
        reports = await asyncio.gather(*map(probe.report, agents))
    return [finding for report in reports for finding in _read(report)]


def check_card(card: Card) -> Finding:
    """What can be told with no call."""
    check, detail = card.name.lower(), f"{card.model}: {card.detail or card.state}"
    match card.state:
        case "ready":
            return ok(check, f"{card.model} is set up, and was not called")
        case "loading":
            return warning(check, detail, "Wait. Cases open once it is ready")
        case "failed":
            return fault(check, detail, "Mend that where the agent runs, and restart it")
    return _absent(card.name)


async def _ask(bus: Bus, name: str, card: Card | None) -> list[Finding]:
    if card and card.state == "loading":
        return [check_card(card)]
    try:
        answer = await bus.nats.request(probe_subject(name), timeout=LONGEST_TRY_S + 5)
    except NoRespondersError:
        return [_absent(name)]
    except TimeoutError:
        return [fault(name.lower(), "Its service did not answer", "Read its log, and restart it")]
    report = ProbeReport.model_validate_json(answer.data)
    # A download that failed has left nothing to try.
    if card and card.state == "failed" and report.models[0].untried:
        return [check_card(card)]
    return _read(report)


def _absent(name: str) -> Finding:
    finding = fault if name in _SEATED else warning
    mend = f"Run: magi serve persona --agent {name.lower()}"
    return finding(name.lower(), "No persona service runs it", mend)


def _read(report: ProbeReport) -> list[Finding]:
    check, findings = report.agent.lower(), []
    for tried in report.models:
        if tried.fault:
            mend = "Mend that where the agent runs, and restart it if a variable changed"
            findings.append(fault(check, tried.fault, mend))
        elif report.fallback and tried is report.models[0]:
            state = f"was not called: {tried.untried}" if tried.untried else "answered"
            detail = f"No model is set. The tiny {tried.model} stands in, and {state}"
            findings.append(warning(check, detail, f"{_SET_A_MODEL} before you rely on a ruling"))
        elif tried.untried:
            detail = f"{tried.model} was not called: {tried.untried}"
            findings.append(warning(check, detail, "`magi up` downloads it"))
        elif tried.tool_fault and report.has_tools:
            mend = "Give this agent a model that calls tools. See MAGI_MODEL_OPTIONS too"
            findings.append(warning(check, tried.tool_fault, mend))
        else:
            did = "voted" if tried.tool_fault else "voted and called a tool"
            findings.append(ok(check, f"{tried.model} {did if tried.voted else 'answered'}"))
    return findings
