"""Tools that note each time they run."""

import asyncio

RAN = []
GATES = {}


async def pay(to: str, amount: int = 1) -> str:
    """Send money."""
    RAN.append((to, amount))
    if gate := GATES.get(to):
        await gate.wait()
    return f"paid {to}"


def wire(to: str) -> str:
    """Send money abroad."""
    RAN.append((to, None))
    return f"wired {to}"


def close_account() -> None:
    RAN.append("closed")


def balance(use) -> dict:
    """Count the money."""
    use.progress("counting")
    return {"usd": 7}


def broken() -> None:
    raise KeyError("ledger")


async def slow() -> None:
    await asyncio.Event().wait()


async def ask_owner(use, question: str) -> str:
    return await use.ask_person(question)
