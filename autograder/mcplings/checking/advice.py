"""Advice on the usual mistakes, which is closer than a check's own.

A pattern reads the words of Python, of a library or of the model's API, and never ours.
"""

import re
from importlib.metadata import version
from typing import Literal, NamedTuple

from mcplings.checking.failure import tagged

UNDEFINED_NAME = re.compile(r"(NameError|UnboundLocalError)\b")
READ_THE_ERROR = "read the error: it says what went wrong"

Source = Literal["python", "api"]


class Advice(NamedTuple):
    tag: str
    pattern: str
    text: str
    source: Source = "python"


# The first that matches is given.
ADVICE = (
    Advice("placeholder", r"^NotImplementedError", "replace the placeholder with your code"),
    Advice(
        "old_fastmcp_import",
        r"^(ImportError|ModuleNotFoundError).*(mcp\.server\.fastmcp|FastMCP.*from 'mcp)",
        "write `from fastmcp import FastMCP`. Older tutorials import it from the mcp package, which no "
        f"longer has it (you have mcp {version('mcp')} and fastmcp {version('fastmcp')})",
    ),
    Advice(
        "unknown_module",
        r"^ModuleNotFoundError",
        "check the spelling; an answer is one file, and can import only installed packages",
    ),
    Advice(
        "undefined_name",
        r"^NameError",
        "import or define that name in this program: an answer cannot see the notebook's other cells",
    ),
    Advice(
        "unset_variable",
        r"^UnboundLocalError",
        "the line that sets that variable did not run: after a failure, raise ToolError at once",
    ),
    Advice(
        "pasted_character",
        r"^invalid (non-printable )?character",
        "that character came from a web page or a word processor: type the line again, with plain quotes and spaces",
    ),
    Advice(
        "tabs", r"^inconsistent use of tabs", "this line is indented with a tab, and others with spaces: use spaces"
    ),
    Advice(
        "await_at_the_top",
        r"^'(await|async with|async for)' outside (async )?function(?<!'await' outside async function)",
        "only a notebook can await outside an async def, and an answer is a plain program: "
        "a server ends with mcp.run(), and any other program with asyncio.run(main())",
    ),
    Advice(
        "asks_for_input",
        r"^EOFError: EOF when reading a line",
        "input() got no line: a server has no keyboard, so a tool takes what it needs as an argument",
    ),
    Advice(
        "raised_text",
        r"^TypeError: exceptions must derive from BaseException",
        'only an exception can be raised: write raise ToolError("…")',
    ),
    Advice(
        "server_not_made",
        r"^AttributeError: '\w+' object has no attribute '_local_provider'",
        'make the server by calling the class, with brackets: mcp = FastMCP("name")',
    ),
    Advice(
        "misspelt_decorator",
        r"^AttributeError: 'FastMCP' object has no attribute '(tools|Tool|resources|prompts)'",
        "the decorators are @mcp.tool, @mcp.resource(...) and @mcp.prompt, in the singular and in lower case",
    ),
    Advice(
        "await_outside_async",
        r"'await' outside async function",
        "await belongs in an async def; with a client that is not async, such as the plain OpenAI one, leave it out",
    ),
    Advice(
        "awaited_plain_openai",
        r"ChatCompletion'? (object )?can't be (used in 'await'|awaited)",
        "await belongs in an async def, with AsyncOpenAI: with the plain OpenAI client, leave it out",
    ),
    Advice(
        "awaited_plain_request",
        r"Response'? (object )?can't be (used in 'await'|awaited)",
        "httpx.get and requests.get cannot be awaited: make http = httpx.AsyncClient(), and write await http.get(...)",
    ),
    Advice(
        "missing_await",
        r"'coroutine' object (has no attribute|is not)|unknown type: <class 'coroutine'>|type coroutine is not JSON",
        "an await is missing: without it, calling an async function gives a coroutine and not its result",
    ),
    Advice(
        "result_as_text",
        r"TypeError: .*CallToolResult|'CallToolResult' object",
        "call_tool gives a result, not a string: the text is in its blocks, as in result.content[0].text",
    ),
    Advice(
        "object_as_dict",
        r"'(ChatCompletion\w*|Choice|Function|Tool)' object is not subscriptable",
        "that is an object, not a dict: reach its parts with a dot, as in message.content or tool.name",
    ),
    Advice(
        "client_not_connected",
        r"Client is not connected",
        "a client works only inside its `async with` block: open one around this call",
    ),
    Advice(
        "image_in_dict",
        r"unknown type: <class 'fastmcp\.utilities\.types\.",
        "an Image is a block of its own, and cannot go inside a dict: return a list such as [text, image], "
        "or put that list in a ToolResult's content",
    ),
    Advice(
        "hash_object",
        r"unknown type: <class '_hashlib\.",
        "that is the hash object: return its hexdigest(), which is text",
    ),
    Advice(
        "not_json",
        r"Unable to serialize unknown type",
        "a result can hold only what JSON can: put str(...) round the value whose class the error names",
    ),
    Advice(
        "client_closed",
        r"as the client has been closed",
        "await the requests inside the `async with` block, whose end closes the client",
    ),
    Advice(
        "uri_as_text",
        r"^(AttributeError|TypeError).*\b(Any|File)Url\b",
        "that URI is an object, and not text: put str(...) round it",
    ),
    Advice(
        "request_state_not_text",
        r"request_state\s+Input should be a valid string",
        "a request_state is text: send json.dumps(value), and read it back with json.loads(ctx.request_state)",
    ),
    Advice(
        "stream_not_read",
        r"^ResponseNotRead",
        "a stream has no .content or .text: join the chunks of iter_bytes(), and use those bytes",
    ),
    Advice(
        "own_size_limit",
        r"validation errors? for call\[(?s:.*)\[type=(string_)?too_long,",
        "your max_length refused an input that the task allows: use the task's limit, or none if it names none",
    ),
    Advice("own_api_key", r"API key", "let the client read OPENAI_API_KEY by itself: pass it no api_key", "api"),
    Advice(
        "unanswered_call",
        r"must be followed by tool messages",
        "add one tool message for every call in the reply, even for one that failed",
        "api",
    ),
    Advice(
        "unanswered_call",
        r"No tool output",
        "add one function_call_output for every call in the reply, even for one that failed",
        "api",
    ),
    Advice(
        "result_without_call",
        r"must be a response to",
        "add the model's own message before the results, and give each result its call's id",
        "api",
    ),
    Advice(
        "result_without_call",
        r"No tool call found",
        "add the model's own output before the results, and give each result its call's call_id",
        "api",
    ),
    Advice(
        "bad_tool_name",
        r"does not match the pattern",
        "give the model tool names of letters, digits, _ and - only, at most 64 long",
        "api",
    ),
    Advice(
        "strict_schema",
        r"In context=",
        "leave strict off: a schema with an optional parameter is not strict as it stands",
        "api",
    ),
    Advice("json_not_asked_for", r"the word 'json'", "say in the prompt that you want JSON", "api"),
    Advice("content_not_text", r"\.content'", "send a message's content as a string", "api"),
    Advice("no_model", r"'model'", 'pass model=os.environ["OPENAI_MODEL"]', "api"),
)


def advice_for(error: str, source: Source = "python") -> str | None:
    """What to do about an exception, given as "Kind: message", or about a request that the model's API refused."""
    matching = (each for each in ADVICE if each.source == source and re.search(each.pattern, error))
    return next((tagged(each.tag, each.text) for each in matching), None)
