"""Each test gets a sample database of its own, and a client that is connected to the server in memory."""

import sqlite3
from contextlib import closing

import pytest
from fastmcp import Client

from orders_mcp.database import create_sample
from orders_mcp.server import create_server


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def path(tmp_path):
    return create_sample(tmp_path / "shop #1.db")


@pytest.fixture
def db(path):
    """The test's own way in, as the rest of the shop has."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        yield connection


@pytest.fixture
async def call(path):
    async with Client(create_server(path)) as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        yield call
