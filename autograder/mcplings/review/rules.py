"""All that a review can find. An error breaks the protocol, a call or security; a warning is legal, or only likely."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Rule:
    severity: Severity
    """The usual one. A finding that is less sure, or does less harm, says so itself."""
    lesson: str
    title: str
    fix: str


RULES = {
    "no-start": Rule(
        "error",
        "01_first_server",
        "The server does not start",
        "Run the same command in a terminal. A server that is well waits there in silence for a request.",
    ),
    "hang": Rule(
        "error",
        "05_errors",
        "No reply within the time limit",
        "Give every wait a timeout and turn it into a `ToolError`. If the work really takes longer, raise `--timeout`.",
    ),
    "flood": Rule(
        "error",
        "01_first_server",
        "A flood of output",
        "Look for a print or a log call in a loop that never ends, and limit the size of each result.",
    ),
    "crash": Rule(
        "error",
        "05_errors",
        "A request ends the server",
        "Catch the failure and answer with a tool error, so that one bad call does not take every tool away.",
    ),
    "stdout-noise": Rule(
        "error",
        "01_first_server",
        "Stdout carries something other than MCP",
        "Send your own words to stderr: `print(..., file=sys.stderr)`, or the `logging` module.",
    ),
    "working-folder": Rule(
        "error",
        "09_practice",
        "Start-up depends on the working folder",
        'A host chooses the folder. Use absolute paths, such as `Path(__file__).parent / "data.json"`.',
    ),
    "malformed-reply": Rule(
        "error",
        "13_wire",
        "A reply does not have the shape that the protocol asks for",
        "Fix the part that is named, or let a library such as FastMCP build the reply.",
    ),
    "undeclared-tools": Rule(
        "warning",
        "13_wire",
        "The server has tools but does not say so",
        'Put `"tools": {}` in its capabilities. Without that, VS Code never asks for the list.',
    ),
    "nothing-offered": Rule(
        "warning",
        "01_first_server",
        "The server offers nothing",
        "Put `@mcp.tool` above each function, and define them all before `mcp.run()`.",
    ),
    "tool-name": Rule(
        "error",
        "03_schemas",
        "A tool's name is one that hosts refuse or rewrite",
        "Use at most 64 ASCII letters, digits, `_` and `-`. OpenAI's API takes no others, and VS Code renames them.",
    ),
    "duplicate-name": Rule(
        "error", "03_schemas", "Two tools have one name", "Rename one of them: a call has only the name to go by."
    ),
    "contradictory-hints": Rule(
        "warning",
        "08_patterns",
        "A tool that is marked read-only may change things",
        "Hosts run such a tool unasked. If it changes anything, set `readOnlyHint` to false. "
        "If not, set `destructiveHint` to false, and name it for what it reads.",
    ),
    "missing-description": Rule(
        "warning",
        "03_schemas",
        "A tool has no description",
        "Write a docstring that says what it does and when to use it. A model chooses a tool by that.",
    ),
    "missing-parameter-description": Rule(
        "warning",
        "03_schemas",
        "A parameter has no description",
        'Say what it means, with an example: `Annotated[str, Field(description="A city, such as Oslo")]`.',
    ),
    "missing-type": Rule(
        "warning",
        "03_schemas",
        "A parameter has no type",
        "Give it a type hint. Without one the model has to guess, and nothing checks its guess.",
    ),
    "invalid-schema": Rule(
        "error",
        "03_schemas",
        "A schema is not valid",
        "Fix it, or let FastMCP make it from type hints. Claude Code and VS Code leave out a tool with invalid input.",
    ),
    "parameter-name": Rule(
        "warning",
        "03_schemas",
        "A parameter's name is one that Claude refuses",
        "Use at most 64 ASCII letters, digits, `_`, `.` and `-`. Claude Code leaves out a tool with any other.",
    ),
    "array-without-items": Rule(
        "warning",
        "03_schemas",
        "An array does not say what it holds",
        "Give it `items`, as `list[str]` does and a fixed `tuple` does not. VS Code's Copilot Chat refuses the tool.",
    ),
    "top-level-combinator": Rule(
        "warning",
        "03_schemas",
        "An input schema is a combination of schemas",
        "List the parameters flat, and check their combination in the tool. Claude's API refuses it at the top level.",
    ),
    "bad-arguments-accepted": Rule(
        "error",
        "04_validation",
        "Arguments that break the tool's own schema are accepted",
        "Check the arguments before acting, and refuse with a tool error. FastMCP does so from the type hints.",
    ),
    "error-as-success": Rule(
        "error",
        "05_errors",
        "A failure is returned as a success",
        '`raise ToolError("…")` in place of returning the message, so that the result has `isError: true`.',
    ),
    "leaked-traceback": Rule(
        "error",
        "05_errors",
        "A reply holds a traceback",
        "Log the traceback to stderr, and raise `ToolError` with a sentence that says what to try.",
    ),
    "uncaught-exception": Rule(
        "warning",
        "05_errors",
        "An exception escapes a tool",
        "Catch it and raise `ToolError` with a sentence of your own. Keep `mask_error_details=True` as a safety net.",
    ),
    "empty-error": Rule(
        "warning", "05_errors", "An error gives no reason", "Say what went wrong and what to try: a model reads it."
    ),
    "output-mismatch": Rule(
        "error",
        "03_schemas",
        "A result does not fit the tool's output schema",
        "Return `structuredContent` that fits `outputSchema`. A Pydantic return type keeps the two together.",
    ),
    "leaked-secret": Rule(
        "error",
        "02_weather_search",
        "A reply holds a secret",
        "Keep keys out of results. An exception's text can quote a URL or a header, so do not pass it on.",
    ),
    "sql-injection": Rule(
        "error",
        "22_database",
        "An argument is pasted into SQL",
        'Bind each value: `db.execute("… WHERE name = ?", [name])`. Offer a table or a column as a `Literal` of names.',
    ),
    "large-result": Rule(
        "warning",
        "25_tool_design",
        "A result is too large for a model",
        "Keep it under 50,000 characters: filter in the server, give few fields, and hand out a long list in pages.",
    ),
    "hidden-characters": Rule(
        "error",
        "26_security",
        "A definition holds hidden characters",
        "If the text is yours, type it afresh: pasting brings them along. If it is not, do not connect the server.",
    ),
    "injected-instructions": Rule(
        "warning",
        "26_security",
        "A definition holds instructions aimed at the model",
        "Say only what it does and when to use it. If the server is not yours, read it all before you connect it.",
    ),
    "changed-since-pin": Rule(
        "error",
        "26_security",
        "The tools are not those that were pinned",
        "Read what has changed. If you approve of it, save a new pin with `--save-pin`.",
    ),
    "resource-fails": Rule(
        "error",
        "14_resources_prompts",
        "A resource cannot be read",
        'Fix what raises. Where there is nothing to read, or a value is wrong, `raise MCPError(-32602, "…")`.',
    ),
    "prompt-fails": Rule(
        "error",
        "14_resources_prompts",
        "A prompt fails",
        'Fix what raises. For an argument that is wrong, `raise MCPError(-32602, "…")`.',
    ),
    "blocking-call": Rule(
        "warning",
        "06_async",
        "A wait stalls every other request",
        "In an `async def`, `await` whatever waits. Or make it a plain `def`, which FastMCP runs on a thread.",
    ),
    "no-origin-check": Rule(
        "error",
        "16_remote",
        "Any web page may call the server",
        "Answer a foreign `Origin` with 403. In FastMCP, pass `host_origin_protection=True` to `run` or `http_app`.",
    ),
    "wrong-authorization": Rule(
        "error",
        "16_remote",
        "A missing or wrong token gets the wrong reply",
        "Verify each token, and refuse with 401 and a `WWW-Authenticate: Bearer` that points to your metadata. "
        "FastMCP's `RemoteAuthProvider` does both.",
    ),
}
