"""A shop's tools, as the example agents share them. Each body raises, to show that none is ever run."""

from typing import Literal

from pydantic import BaseModel

INSTRUCTIONS = "You work at the help desk of a shop. Look things up before you change them, and be brief."


class Order(BaseModel):
    order_id: str
    customer: str
    address: str
    total: float
    status: Literal["open", "shipped", "cancelled"]


def list_orders(customer: str | None = None) -> list[Order]:
    """List the orders.

    Args:
        customer: Only those of the customer with this name.
    """
    raise RuntimeError("a real tool ran")


def get_order(order_id: str) -> Order:
    """Get one order."""
    raise RuntimeError("a real tool ran")


def update_order(order_id: str, address: str) -> Order:
    """Change the address of an order."""
    raise RuntimeError("a real tool ran")


def cancel_order(order_id: str) -> Order:
    """Cancel an order."""
    raise RuntimeError("a real tool ran")


def refund_order(order_id: str, amount: float) -> Order:
    """Refund an order.

    Args:
        amount: In euros.
    """
    raise RuntimeError("a real tool ran")


TOOLS = [list_orders, get_order, update_order, cancel_order, refund_order]
