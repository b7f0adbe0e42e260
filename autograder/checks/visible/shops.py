"""The shop's database behind an answer. A check reads and changes it as the rest of the shop would."""

import sqlite3
from contextlib import closing, contextmanager

import pytest
from mcplings.checking import Failure, create_shop, tagged

NOON = "2026-05-01T12:00:00Z"


class Shop:
    def __init__(self, answer, name="shop.db"):
        self.path = create_shop(answer.new_folder() / name)
        self.env = {"ORDERS_DB": str(self.path)}

    @contextmanager
    def transaction(self):
        try:
            with closing(sqlite3.connect(self.path, timeout=2)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                yield db
        except sqlite3.Error as error:
            locked = tagged("left_locked", "end each transaction, after an error too, and close each connection")
            raise Failure(
                sent="the calls before this one; then another of the shop's programs used the database",
                received=f"that program failed: {error}",
                expected="a database that others can still use",
                next_step=locked if "locked" in str(error) else "leave the tables as they are",
            ) from None

    def run(self, sql, *values):
        with self.transaction() as db:
            return [list(row) for row in db.execute(sql, values)]

    def add_order(self, total=1000, customer=1, status="paid", placed_at=NOON, number=None):
        values = number, customer, status, placed_at, total
        return self.run("INSERT INTO orders VALUES (?, ?, ?, ?, ?, 0) RETURNING id", *values)[0][0]


@pytest.fixture(scope="module")
def shop(answer):
    return Shop(answer)


@pytest.fixture
def server(answer, shop):
    return answer.shared(env=shop.env)
