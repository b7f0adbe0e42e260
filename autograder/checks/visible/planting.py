"""A pytest plugin that plants a fault in every FastMCP server that the tests make. It runs in the answer's process.

PLANTED is empty in the first run, which only watches. Then it is "errors", or "result " and a tool's name.
"""

import codecs
import os
import re

import jsonschema
import pytest
from fastmcp import FastMCP
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

MAX_CHANGES = 100
calling, good, unchangeable = set(), {}, {}
"""The tests that call a tool; a result of each tool; and whether none of its results had anything to change."""


def scrambled(text):
    return codecs.encode(text, "rot13").translate(str.maketrans("0123456789", "5678901234")) + "?"


def others(value, choices):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [2 * value + 7, value + 1, value - 1, value / 2]
    if isinstance(value, str):  # A client parses dates, times and ids, so those must stay well formed.
        formed = re.fullmatch(r"\d[\d:.T+Z-]{4,}|[\da-f-]{36}|P\w*\d[\w.]*|\w+://\S+", value)
        return [
            re.sub(r"\d", lambda digit: "2" if digit[0] == "1" else "1", value, count=1)
            if formed
            else scrambled(value),
            *choices,
        ]
    return [value[:-1]] if isinstance(value, list) else []


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from places(value)
        yield data, key


def changed(result, schema):
    """It still fits the schema, so that only a test's own assertion can object."""
    result, validator = result.model_copy(deep=True), jsonschema.Draft202012Validator(schema or {})
    choices = [each for holder, key in places(schema) if key == "enum" for each in holder[key]]
    for holder, key in list(places(result.structured_content))[-MAX_CHANGES:]:
        was = holder[key]
        for holder[key] in others(was, choices):
            if holder[key] != was and validator.is_valid(result.structured_content):
                break
        else:
            holder[key] = was
    result.content = [
        each.model_copy(update={"text": scrambled(each.text)}) for each in result.content if each.type == "text"
    ]
    return result


def as_success(name, error):
    """The error's text in a result that fits the schema, so that only a test of whether it is an error can object."""
    return good.get(name, error).model_copy(update={"content": error.content, "is_error": False})


class Planting(Middleware):
    async def on_call_tool(self, context, call_next):
        name, planted = context.message.name, os.environ["PLANTED"]
        calling.add(os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0])
        try:
            result = await call_next(context)
        except Exception as error:
            if planted != "errors":
                raise
            return as_success(name, ToolResult(content=str(error)))
        if result.is_error:
            return as_success(name, result) if planted == "errors" else result
        if planted in ("", f"result {name}"):
            tool = await context.fastmcp_context.fastmcp.get_tool(name)
            other = changed(result, tool and tool.output_schema)
            if planted:
                return other
            good[name] = result
            same = other.structured_content == result.structured_content and (
                result.structured_content or not result.content
            )
            unchangeable[name] = unchangeable.get(name, True) and bool(same)
        return result


def pytest_collection_modifyitems(items):
    if planted := os.environ["PLANTED"]:
        if unchangeable.get(planted.removeprefix("result ")):
            pytest.exit("There is no fault to plant, and so none to miss.", returncode=1)
        items[:] = [item for item in items if item.nodeid in calling]


def with_planting(server, *args, start=FastMCP.__init__, **options):
    start(server, *args, **options)
    server.middleware.insert(0, Planting())


FastMCP.__init__ = with_planting
