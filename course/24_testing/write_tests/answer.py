import pytest
from fastmcp import Client
from fastmcp.exceptions import ToolError
from stockroom import make_server

pytestmark = pytest.mark.anyio


@pytest.fixture
async def call():
    async with Client(make_server({"MUG": 5, "TEA": 20})) as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        yield call


async def test_get_stock(call):
    assert await call("get_stock", sku="MUG") == {"left": 5}


### BEGIN SOLUTION
#> # Add your tests here.
async def test_reserve_takes_from_that_product_only(call):
    reply = await call("reserve", sku="MUG", quantity=2)
    assert reply["left"] == 3
    assert await call("get_stock", sku="MUG") == {"left": 3}
    assert await call("get_stock", sku="TEA") == {"left": 20}


async def test_the_least_and_the_most_each_get_an_id(call):
    least = await call("reserve", sku="TEA", quantity=1)
    most = await call("reserve", sku="TEA", quantity=10)
    assert least["reservation"] != most["reservation"]


async def test_the_last_item_can_be_reserved(call):
    assert (await call("reserve", sku="MUG", quantity=5))["left"] == 0
    assert await call("get_stock", sku="MUG") == {"left": 0}
    with pytest.raises(ToolError):
        await call("reserve", sku="MUG", quantity=1)


@pytest.mark.parametrize(("sku", "quantity"), [("TEA", -1), ("TEA", 0), ("TEA", 11), ("MUG", 6)])
async def test_a_refusal_changes_nothing(call, sku, quantity):
    before = await call("get_stock", sku=sku)
    with pytest.raises(ToolError):
        await call("reserve", sku=sku, quantity=quantity)
    assert await call("get_stock", sku=sku) == before


async def test_an_unknown_product_is_an_error(call):
    with pytest.raises(ToolError):
        await call("get_stock", sku="JAM")
    with pytest.raises(ToolError):
        await call("reserve", sku="JAM", quantity=1)


async def test_a_release_frees_neither_its_id_nor_other_items(call):
    kept = await call("reserve", sku="TEA", quantity=3)
    released = await call("reserve", sku="TEA", quantity=4)
    await call("release", reservation=released["reservation"])
    later = await call("reserve", sku="TEA", quantity=2)
    assert later["left"] == 15
    assert later["reservation"] not in (kept["reservation"], released["reservation"])


async def test_release_puts_the_items_back_once(call):
    reservation = (await call("reserve", sku="MUG", quantity=2))["reservation"]
    assert await call("release", reservation=reservation) == {"left": 5}
    assert await call("get_stock", sku="MUG") == {"left": 5}
    with pytest.raises(ToolError):
        await call("release", reservation=reservation)
### END SOLUTION
