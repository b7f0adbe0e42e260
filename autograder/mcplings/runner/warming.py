"""What a process can load and run before it knows the answer, so that the answer starts sooner."""

import importlib
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

from mcplings.base.imports import skip_iri_grammar

# What a server has loaded by its first reply. `import fastmcp` alone leaves nearly all of it for later.
ALWAYS = (
    "fastmcp.server.server",
    "fastmcp.server.context",
    "fastmcp.server.sessions",
    "fastmcp.utilities.cli",
    "griffe",
    "key_value.aio.stores.memory",
    "key_value.aio.adapters.pydantic",
    "anyio._backends._asyncio",
    "dotenv",
    "httpx",
    "httpcore",
    "requests",
    "sqlite3",
)
# Slow libraries, loaded the first time that an answer names one.
ON_DEMAND = {
    "Client": ("fastmcp.client",),
    "create_proxy": ("fastmcp.client", "fastmcp.server.providers.proxy", "httpcore2", "truststore"),
    "PORT": (
        "uvicorn.lifespan.on",
        "uvicorn.loops.auto",
        "uvicorn.protocols.http.auto",
        "uvicorn.protocols.websockets.websockets_sansio_impl",
    ),
    "JWTVerifier": ("fastmcp.server.auth.providers.jwt", "httpcore2", "truststore"),
    "a2a.client": ("a2a.client", "a2a.helpers"),
    "a2a.server": ("a2a.server.routes", "a2a.helpers"),
    "matplotlib": ("matplotlib.pyplot", "matplotlib.backends.backend_agg"),
    "PIL": ("PIL.Image", "PIL.ImageDraw"),
    "ipywidgets": ("ipywidgets",),
    "pytest": ("pytest", "anyio.pytest_plugin", "unittest", "fastmcp.client", "jsonschema"),
    "build_wheel": ("hatchling.build", "hatchling.builders.wheel"),
    "TracerProvider": ("opentelemetry.sdk.trace.export",),
    "from_openapi": ("fastmcp.server.providers.openapi",),
    "bs4": ("bs4",),
    "jsonschema": ("jsonschema",),
    "openai": ("openai.resources.chat.chat", "openai.resources.responses.responses", "httpcore2", "truststore"),
    "langgraph": ("langgraph.graph", "langchain_core.tracers.context", "langchain_core.runnables.graph_mermaid"),
}


def preload(modules: Iterable[str]) -> None:
    skip_iri_grammar()
    for module in modules:
        if module not in sys.modules:
            with suppress(ImportError):  # Only speed is at stake: an answer that needs it imports it itself.
                importlib.import_module(module)


def load(library: str) -> None:
    """One of ON_DEMAND."""
    is_new = ON_DEMAND[library][0] not in sys.modules
    preload(ON_DEMAND[library])
    if is_new and library == "openai":
        with suppress(Exception):  # Only speed is at stake.
            rehearse_openai()


def rehearse_openai() -> None:
    """Ask a model in memory. The SDK reads its types at the first request, which is a third of an agent's whole run."""
    import httpx2
    from openai import OpenAI

    call = {"id": "a", "type": "function", "function": {"name": "a", "arguments": "{}"}}
    said = {"role": "assistant", "content": "a", "tool_calls": [call]}
    reply = {"choices": [{"index": 0, "finish_reason": "tool_calls", "message": said}], "usage": {"total_tokens": 1}}
    http = httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(200, json=reply)))
    messages: list[Any] = [{"role": "user", "content": "a"}, said]
    tools: list[Any] = [{"type": "function", "function": {"name": "a", "parameters": {}}}]
    with OpenAI(api_key="none", base_url="http://127.0.0.1", http_client=http) as llm:
        for _ in range(2):
            messages.append(llm.chat.completions.create(model="a", messages=messages, tools=tools).choices[0].message)


def rehearse() -> None:
    """Serve one call in memory, to fill the caches that every answer would otherwise fill again."""
    import asyncio
    import ssl

    from fastmcp import Client, FastMCP
    from pydantic import Field

    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # httpx makes one for any client, and OpenSSL is slow over its first.
    server = FastMCP("rehearsal")

    @server.tool
    async def echo(text: str, count: int = 1) -> dict[str, Any]:
        """Return the text."""
        return {"text": text}

    @server.tool
    def add(a: float, b: Annotated[float, Field(description="A number", ge=0)] = 0) -> float:
        """A result that is no object is wrapped in one, by other code."""
        return a + b

    async def call() -> None:
        async with Client(server) as client:
            await client.list_tools()
            await client.call_tool_mcp("echo", {"text": "a"})

    with warnings.catch_warnings(action="ignore"), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(call())  # After asyncio.run, an answer's get_event_loop() would fail.
