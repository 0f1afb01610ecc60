from magi.agents import Use


def pay(account: int, memo: str) -> str:
    """Pay an account."""
    return f"Paid {account}"


async def enquire(use: Use, question: str) -> str:
    """Ask the user."""
    return await use.ask_person(question)
