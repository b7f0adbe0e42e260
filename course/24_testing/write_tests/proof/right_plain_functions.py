import asyncio
import unittest

import stockroom
from fastmcp import Client


def play(stock, *steps):
    """What each step gave, or None for an error. A number stands for the reservation that this step made."""

    async def run():
        results = []
        async with Client(stockroom.make_server(stock)) as client:
            for tool, *values in steps:
                arguments = dict(zip(["sku", "quantity"], values, strict=False))
                if tool == "release":
                    arguments = {"reservation": results[values[0]]["reservation"]}
                result = await client.call_tool(tool, arguments, raise_on_error=False)
                results.append(None if result.is_error else result.data)
        return results

    return asyncio.run(run())


def left(results):
    return [result and result["left"] for result in results]


class Stockroom(unittest.TestCase):
    def test_limits(self):
        steps = [("reserve", "a", quantity) for quantity in (-1, 0, 1, 10, 11)]
        after = ("get_stock", "a"), ("get_stock", "b")
        self.assertEqual(left(play({"a": 99, "b": 1}, *steps, *after)), [None, None, 98, 88, None, 88, 1])

    def test_short_and_unknown(self):
        steps = [("reserve", "a", 4), ("reserve", "a", 3), ("get_stock", "a"), ("reserve", "a", 1)]
        steps += [("reserve", "z", 1), ("get_stock", "z")]
        self.assertEqual(left(play({"a": 3}, *steps)), [None, 0, 0, None, None, None])

    def test_release(self):
        steps = [("reserve", "a", 2), ("reserve", "a", 3), ("release", 0), ("release", 0), ("get_stock", "a")]
        self.assertEqual(left(play({"a": 9}, *steps)), [7, 4, 6, None, 6])

    def test_ids(self):
        *early, _, late = play({"a": 9}, *[("reserve", "a", 1)] * 3, ("release", 0), ("reserve", "a", 1))
        self.assertEqual(len({each["reservation"] for each in (*early, late)}), 4)
