_DAYS_SINCE_DELIVERY = {1041: 9, 1077: 214}


def look_up_order(number: int) -> str:
    """Find when an order was delivered."""
    days = _DAYS_SINCE_DELIVERY.get(number)
    return f"Order {number} was delivered {days} days ago." if days else "There is no such order."
