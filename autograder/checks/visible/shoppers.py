"""What the checks of lessons 26 to 28 share: a shop's rows, and customers who call with their tokens."""

import sqlite3
from contextlib import closing

from mcplings.checking import META, MODERN, create_shop, show

PUBLIC_URL = "https://mcp.shop.example"


class Shop:
    """The database behind the answer, empty at first."""

    def __init__(self, answer):
        self.path = answer.new_folder() / "shop.db"
        create_shop(self.path, sample=False)
        self.env = {"ORDERS_DB": str(self.path)}
        self._last = 1000

    def run(self, sql, *rows):
        """Run a statement once for each row of values. Gives what the last run found."""
        with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            return [db.execute(sql, row).fetchall() for row in rows or [()]][-1]

    def clear(self):
        self.run("DELETE FROM orders")
        self.run("DELETE FROM customers")

    def number(self):
        """Never the same twice, since a right answer may remember."""
        self._last += 1
        return self._last

    def customers(self, *names):
        rows = [(number := self.number(), name, f"{number}@example.com") for name in names]
        self.run("INSERT INTO customers VALUES (?, ?, ?, 'IE')", *rows)
        return [row[0] for row in rows]

    def order(self, customer, status="paid", total_cents=1250, order_id=None):
        return self.orders((order_id or self.number(), customer, status, total_cents))[0]

    def orders(self, *rows):
        """Each row is an id, a customer, a status and a total. The dates are not in the order of the ids."""
        dated = [(*row[:3], f"2026-03-{1 + row[0] * 11 % 28:02}T09:30:00Z", row[3]) for row in rows]
        if dated:
            self.run("INSERT INTO orders VALUES (?, ?, ?, ?, ?, 0)", *dated)
        return [row[0] for row in rows]

    def status(self, order_id):
        return [row[0] for row in self.run("SELECT status FROM orders WHERE id = ?", [order_id])]


class User:
    """Each request has a new token, by turns from two hosts, which all users share."""

    def __init__(self, site, issuer, sub):
        self.site, self.issuer, self.sub = site, issuer, str(sub)
        self.tokens = []

    def request(self, method, params, sent, capabilities=None):
        host = f"host-{len(self.tokens) % 2}"
        self.tokens.append(self.issuer.token(f"{PUBLIC_URL}/mcp", "orders", self.sub, client_id=host))
        headers = {"Authorization": f"Bearer {self.tokens[-1]}", "MCP-Protocol-Version": MODERN, "Mcp-Method": method}
        if name := params.get("name") or params.get("uri"):
            headers["Mcp-Name"] = name
        meta = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": capabilities or {}}
        message = {"id": 1, "method": method, "params": params | {"_meta": meta}}
        return self.site.post(message, headers, f"{sent}, from the user {show(self.sub)}")

    def call(self, tool, /, capabilities=None, more=None, **arguments):
        sent = f"{tool}({', '.join(f'{name}={show(value)}' for name, value in arguments.items())})"
        response = self.request(
            "tools/call", {"name": tool, "arguments": arguments, **(more or {})}, sent, capabilities
        )
        return response.as_call("leave the lines that check tokens and start the server as they were")
