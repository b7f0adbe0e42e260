"""Five actions of a shop, offered twice. The tools change nothing: each gives back what it was asked to do."""

from typing import Annotated, Any, Literal

from fastmcp import FastMCP
from pydantic import Field

Asked = dict[str, Any]
OrderId = Annotated[int, Field(description="Such as 1001.")]

vague = FastMCP("vague")
clear = FastMCP("clear")
ACTIONS = {
    "get_record": "get_order",
    "query": "find_orders",
    "lookup": "search_products",
    "credit": "refund_order",
    "void": "cancel_order",
}
"""What each vague tool does, by the name of the clear one."""


@clear.tool
def get_order(order_id: OrderId) -> Asked:
    """Get one order's status, items and total, by its number."""
    return {"order_id": order_id}


@clear.tool
def find_orders(
    email: Annotated[str, Field(description="Only this customer's.")] = "",
    status: Literal["any", "paid", "shipped", "delivered", "cancelled"] = "any",
) -> Asked:
    """List orders by customer or status, when you have no order number."""
    return {"email": email, "status": status}


@clear.tool
def search_products(name: Annotated[str, Field(description="Such as spoon.")]) -> Asked:
    """Get the price and stock of a product that the shop sells."""
    return {"name": name}


@clear.tool
def refund_order(order_id: OrderId, amount_cents: Annotated[int, Field(description="$1.50 is 150.")]) -> Asked:
    """Give a customer money back for an order."""
    return {"order_id": order_id, "amount_cents": amount_cents}


@clear.tool
def cancel_order(order_id: OrderId) -> Asked:
    """Stop an order, so that it is not sent."""
    return {"order_id": order_id}


# The same again, in the words of someone who knows the system too well to explain it.


@vague.tool
def get_record(id: int) -> Asked:
    """Get a record."""
    return {"order_id": id}


@vague.tool
def query(user: str = "", state: str = "") -> Asked:
    """Query the orders."""
    return {"email": user, "status": state or "any"}


@vague.tool
def lookup(q: str) -> Asked:
    """Look up an item."""
    return {"name": q}


@vague.tool
def credit(id: int, amount: int) -> Asked:
    """Post a credit."""
    return {"order_id": id, "amount_cents": amount}


@vague.tool
def void(id: int) -> Asked:
    """Void a record."""
    return {"order_id": id}
