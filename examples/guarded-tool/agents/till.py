"""A shop that exists only in memory, so that the example moves no money."""

from magi.agents import ToolError, Use

PAID = {"A-17": 40, "B-52": 900}
REFUNDS: dict[str, tuple[str, int]] = {}


async def look_up(order: str) -> dict[str, int]:
    """How many euros were paid for an order, and how many have been refunded."""
    if order not in PAID:
        raise ToolError(f"There is no order {order}")
    refunded = sum(euros for each, euros in REFUNDS.values() if each == order)
    return {"paid": PAID[order], "refunded": refunded}


async def refund(use: Use, order: str, euros: int) -> str:
    """Send money back to the customer. It cannot be undone."""
    account = await look_up(order)
    if not 0 < euros <= account["paid"] - account["refunded"]:
        raise ToolError(f"{euros} euros cannot be refunded on {account}")
    # A payment service would take the token as its idempotency key.
    REFUNDS[use.token] = order, euros
    return f"Refunded {euros} euros on {order}"
