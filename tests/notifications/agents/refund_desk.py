RAN = []


def refund(order: str, amount: int) -> str:
    """Pay an order back."""
    RAN.append((order, amount))
    return "refunded"


def write_off(order: str) -> str:
    """Give an order up."""
    return "written off"


async def ask_owner(use, question: str) -> str:
    return await use.ask_person(question)
