"""Something to review. It has two faults, on purpose."""


def find_orders(database, customer):
    return database.execute(f"SELECT * FROM orders WHERE customer = '{customer}'").fetchall()


def average_total(orders):
    return sum(order["total"] for order in orders) / len(orders)
