"""Slips in Python that can break any tool, and the advice for each, which is closer than a check's own."""

import re

UNDEFINED_NAME = re.compile(r"(NameError|UnboundLocalError)\b")

ADVICE = {
    r"^NameError": "import or define that name in this program: an answer cannot see the notebook's other cells",
    r"^UnboundLocalError": "the line that sets that variable did not run: after a failure, raise ToolError at once",
    r"Response'? (object )?can't be (used in 'await'|awaited)": (
        "httpx.get and requests.get cannot be awaited: make http = httpx.AsyncClient(), and write await http.get(...)"
    ),
    r"'coroutine' object (has no attribute|is not)|unknown type: <class 'coroutine'>": (
        "an await is missing: without it, calling an async function gives a coroutine and not its result"
    ),
    r"unknown type: <class 'fastmcp\.utilities\.types\.": (
        "an Image is a block of its own, and cannot go inside a dict: return a list such as [text, image], "
        "or put that list in a ToolResult's content"
    ),
    r"unknown type: <class '_hashlib\.": "that is the hash object: return its hexdigest(), which is text",
    r"Unable to serialize unknown type": (
        "a result can hold only what JSON can: put str(...) round the value whose class the error names"
    ),
    r"as the client has been closed": "await the requests inside the `async with` block, whose end closes the client",
    r"^(AttributeError|TypeError).*\b(Any|File)Url\b": "that URI is an object, and not text: put str(...) round it",
    r"request_state\s+Input should be a valid string": (
        "a request_state is text: send json.dumps(value), and read it back with json.loads(ctx.request_state)"
    ),
    r"^ResponseNotRead": "a stream has no .content or .text: join the chunks of iter_bytes(), and use those bytes",
}


def advice_for(error: str) -> str | None:
    """What to do about an exception, given as "Kind: message", if it is one of the usual slips."""
    return next((advice for pattern, advice in ADVICE.items() if re.search(pattern, error)), None)
