import asyncio

paid = []
hanging = set()


async def produce(chars: int, word: str = "x", line: int = 100) -> str:
    """Text of that length, which ends in END."""
    row = (word * line)[: line - 1] + "\n"
    return (row * (chars // line + 1))[: chars - 3] + "END"


async def pay(amount: int) -> str:
    """Pay."""
    paid.append(amount)
    return f"Paid {amount}"


async def hang(name: str) -> str:
    """Never returns."""
    hanging.add(name)
    try:
        await asyncio.Event().wait()
    finally:
        hanging.discard(name)
