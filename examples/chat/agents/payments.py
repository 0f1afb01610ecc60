"""A pretend payment provider. No money moves."""

from typing import Annotated

from pydantic import Field

from magi.agents import Use


def process_payment(
    use: Use, recipient: str, amount: Annotated[float, Field(gt=0)], currency: str = "USD"
) -> dict[str, object]:
    """Pay a recipient, and give the receipt."""
    # A real provider would take `use.token` as its idempotency key.
    return {"receipt": use.token[:8], "paid": f"{amount:.2f} {currency}", "to": recipient}
