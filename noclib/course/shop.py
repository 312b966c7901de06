"""A made-up shop for network parts: an order desk, for tools that need no networking."""

import copy
import re
from typing import Annotated, Any

from pydantic import Field

from noclib.agent.tools import Tool, always_writes, tool
from noclib.errors import ToolError

CUSTOMERS = {
    "Lotus Cafe": "orders@lotus.example",
    "Bamboo Hotel": "it@bamboo.example",
    "Mekong Books": "office@mekong.example",
}

PRODUCTS = {  # SKU: name, units in stock
    "SFP-10G-LR": ("10G optical module, 10 km", 0),
    "SFP-1G-SX": ("1G optical module, 550 m", 42),
    "CAB-CAT6-3M": ("Cat6 patch cable, 3 m", 310),
    "SW-24-POE": ("24-port switch with PoE", 7),
    "AP-WIFI6": ("Wi-Fi 6 access point", 18),
}

ORDERS = [  # id, customer, date, status, quantity of each SKU, note
    ("ORD-1001", "Lotus Cafe", "2026-09-02", "delivered", {"AP-WIFI6": 2}, "Leave at the counter."),
    ("ORD-1002", "Lotus Cafe", "2026-11-18", "waiting", {"SFP-10G-LR": 2}, "Call before delivery."),
    ("ORD-1003", "Bamboo Hotel", "2026-11-19", "delivered", {"SW-24-POE": 2, "SFP-1G-SX": 4}, ""),
    ("ORD-1004", "Bamboo Hotel", "2026-11-23", "delivered", {"AP-WIFI6": 12}, "For floors 1 to 3."),
    ("ORD-1005", "Bamboo Hotel", "2026-11-24", "cancelled", {"AP-WIFI6": 12}, "Ordered twice."),
    ("ORD-1006", "Mekong Books", "2026-11-27", "delivered", {"CAB-CAT6-3M": 10}, ""),
    ("ORD-1007", "Bamboo Hotel", "2026-12-01", "delivered", {"CAB-CAT6-3M": 40}, ""),
    ("ORD-1008", "Bamboo Hotel", "2026-12-07", "shipped", {"SFP-1G-SX": 2}, "Spares."),
    ("ORD-1009", "Bamboo Hotel", "2026-12-10", "shipped", {"AP-WIFI6": 4}, "For the garden."),
    ("ORD-1010", "Bamboo Hotel", "2026-12-14", "packing", {"SW-24-POE": 1}, ""),
]


class Shop:
    """Each shop has its own `orders` and `outbox`. No email leaves it."""

    def __init__(self) -> None:
        self.customers = dict(CUSTOMERS)
        self.products = dict(PRODUCTS)
        self.orders: dict[str, dict[str, Any]] = {
            order_id: {
                "order_id": order_id,
                "email": CUSTOMERS[customer],
                "date": date,
                "status": status,
                "items": [{"sku": sku, "quantity": quantity} for sku, quantity in items.items()],
                "note": note,
            }
            for order_id, customer, date, status, items, note in ORDERS
        }
        self.outbox: list[dict[str, str]] = []

    def read_tools(self) -> list[Tool]:
        reads = (self.find_customer, self.search_orders, self.check_stock)
        return [tool(read, writes=False) for read in reads]

    def write_tools(self) -> list[Tool]:
        return [
            tool(self.send_email, preview=self._preview_email),
            tool(self.delete_order, preview=self._preview_deletion),
        ]

    def find_customer(self, name: str) -> dict[str, str]:
        """Find a customer by name. Use it when you know who the customer is but need their
        email address. Returns the customer's name and email.

        Args:
            name: The customer's name, or whole words from it, such as "Lotus Cafe".
        """
        words = set(name.casefold().split())
        found = [each for each in self.customers if words <= set(each.casefold().split())]
        if not words or not found:
            known = ", ".join(self.customers)
            raise ToolError(f"No customer is named {name!r}. Ask which one is meant: {known}.")
        if len(found) > 1:
            raise ToolError(f"{name!r} fits {', '.join(found)}. Give the whole name.")
        return {"name": found[0], "email": self.customers[found[0]]}

    def search_orders(
        self, query: str, limit: Annotated[int, Field(ge=1, le=20)] = 5
    ) -> dict[str, list[dict[str, Any]]]:
        """Search orders by email address or order id. Use it when asked what a customer ordered
        or where an order is. Returns the orders, newest first, each with its id, email, date,
        status, items and note.

        Args:
            query: A customer's email address or an order id, such as "orders@lotus.example" or
                "ORD-1001".
            limit: The most orders to return, such as 10.
        """
        email = query.strip().lower()
        if re.fullmatch(r"ord-\d+", email):
            found = [self._order(query)]
        else:
            found = [order for order in self.orders.values() if order["email"] == email]
            if not found and email not in self.customers.values():
                raise ToolError(
                    f"{query!r} is neither a customer's email address nor an order id. "
                    "If you have a name, get the email address from find_customer first."
                )
        found.sort(key=lambda order: order["date"], reverse=True)
        return {"orders": copy.deepcopy(found[:limit])}

    def check_stock(self, sku: str) -> dict[str, str | int]:
        """Check the stock of one product. Use it when asked whether an item is available, or why
        an order is waiting. Returns the product's SKU and name, and the units in stock.

        Args:
            sku: The product's code, as an order's items give it, such as "SFP-10G-LR".
        """
        code = sku.strip().upper()
        if code not in self.products:
            known = ", ".join(self.products)
            raise ToolError(f"No product has the SKU {sku!r}. The SKUs are: {known}.")
        name, units = self.products[code]
        return {"sku": code, "name": name, "in_stock": units}

    @always_writes
    def send_email(self, to: str, subject: str, body: str) -> dict[str, str]:
        """Send an email, which cannot be taken back. Use it only when asked to write to someone.
        Returns the address and the subject of the email that was sent.

        Args:
            to: A customer's email address, such as "orders@lotus.example".
            subject: The subject line, such as "Your order is delayed".
            body: The message in plain text, such as "Your modules will ship next week."
        """
        to = self._customer_address(to)
        self.outbox.append({"to": to, "subject": subject, "body": body})
        return {"sent_to": to, "subject": subject}

    @always_writes
    def delete_order(self, order_id: str) -> dict[str, str]:
        """Delete an order for good. Use it only when asked to delete that order. Returns the id
        of the order that was deleted.

        Args:
            order_id: The order's id, such as "ORD-1001".
        """
        order = self.orders.pop(self._order(order_id)["order_id"])
        return {"deleted": order["order_id"]}

    # A preview refuses what its tool would refuse, so nobody is asked about a call that must fail.

    def _preview_email(self, to: str, subject: str, body: str) -> str:
        return f"Send an email to {self._customer_address(to)}\nSubject: {subject}\n\n{body}"

    def _preview_deletion(self, order_id: str) -> str:
        order = self._order(order_id)
        items = ", ".join(f"{item['quantity']} x {item['sku']}" for item in order["items"])
        return (
            f"Delete {order['order_id']} of {order['email']} ({order['status']}: {items}). "
            "This cannot be undone."
        )

    def _order(self, order_id: str) -> dict[str, Any]:
        order = self.orders.get(order_id.strip().upper())
        if order is None:
            raise ToolError(
                f"No order has the id {order_id!r}. Check the id, or list the customer's orders "
                "by giving search_orders their email address."
            )
        return order

    def _customer_address(self, to: str) -> str:
        """An allow-list: an address that a stranger planted gets nothing, even if approved."""
        address = to.strip().lower()
        if address not in self.customers.values():
            raise ToolError(
                f"{to!r} is not one customer's email address, and email goes to no other. "
                "Get the address from find_customer."
            )
        return address
