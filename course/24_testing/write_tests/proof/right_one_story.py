import pytest
from fastmcp import Client
from stockroom import make_server

SERVER = make_server(stock={"pen": 14, "ink": 7})
seen = []


@pytest.mark.asyncio
async def test_a_day_in_the_stockroom():
    async with Client(SERVER, mode="legacy") as client:

        async def ask(tool, **arguments):
            result = await client.call_tool_mcp(tool, arguments)
            print(tool, arguments, result)
            return "error" if result.is_error else result.structured_content

        for quantity, left in [(-3, None), (0, None), (11, None), (1, 13), (10, 3), (4, None), (3, 0)]:
            reply = await ask("reserve", sku="pen", quantity=quantity)
            assert reply == "error" if left is None else reply["left"] == left
            seen.extend([] if left is None else [reply["reservation"]])
        assert await ask("get_stock", sku="pen") == {"left": 0}
        assert len(set(seen)) == len(seen) == 3
        assert await ask("release", reservation=seen[1]) == {"left": 10}
        assert await ask("release", reservation=seen[1]) == "error"
        assert [await ask("get_stock", sku=sku) for sku in ("pen", "ink", "?")] == [{"left": 10}, {"left": 7}, "error"]
        assert await ask("reserve", sku="?", quantity=2) == "error"
        assert (await ask("reserve", sku="pen", quantity=1))["reservation"] not in seen
        for reservation in (seen[0], seen[2]):
            await ask("release", reservation=reservation)
        assert (await ask("reserve", sku="pen", quantity=1))["reservation"] not in seen
