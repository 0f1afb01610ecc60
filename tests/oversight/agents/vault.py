RAN = []


def pay(to: str, amount: int) -> str:
    """Send money."""
    RAN.append((to, amount))
    return "paid"


def wire(to: str) -> str:
    """Send money abroad."""
    RAN.append(to)
    return "wired"
