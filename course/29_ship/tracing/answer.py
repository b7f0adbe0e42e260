import os

import httpx
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError
### BEGIN SOLUTION
from opentelemetry import propagate, trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
#> from opentelemetry.sdk.trace import ReadableSpan
#> from opentelemetry.sdk.trace.export import ConsoleSpanExporter
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter
### END SOLUTION
from opentelemetry.trace import Status


def without_error_texts(span):
    """A copy that says that it failed, but not in which words: an exception's message may quote the user."""
    kept = ("name", "context", "parent", "kind", "resource", "attributes", "links", "start_time", "end_time")
    return ReadableSpan(
        **{field: getattr(span, field) for field in kept},
        status=Status(span.status.status_code),
        events=[event for event in span.events if event.name != "exception"],
        instrumentation_scope=span.instrumentation_scope,
    )


file = open(os.environ.get("TRACE_FILE", "spans.jsonl"), "a", encoding="utf-8")  # noqa: SIM115
exporter = ConsoleSpanExporter(out=file, formatter=lambda span: without_error_texts(span).to_json(indent=None) + "\n")
### BEGIN SOLUTION
#> # Set up tracing here.
provider = TracerProvider(resource=Resource.create({"service.name": "notifier"}))
provider.add_span_processor(BatchSpanProcessor(exporter))
trace.set_tracer_provider(provider)
tracer = trace.get_tracer("notifier")
### END SOLUTION

mcp = FastMCP("notifier", mask_error_details=True)


async def send_text(order_id, phone, text):
    async with httpx.AsyncClient(base_url=os.environ["ALERTS_URL"], timeout=30) as http:
        ### BEGIN SOLUTION
        #> response = await http.post("/messages", json={"to": phone, "text": text})
        #> response.raise_for_status()
        with tracer.start_as_current_span("send text", attributes={"order.id": order_id}):
            headers = {}
            propagate.inject(headers)
            response = await http.post("/messages", json={"to": phone, "text": text}, headers=headers)
            response.raise_for_status()
        ### END SOLUTION


@mcp.tool
async def notify_customer(order_id: int, text: str) -> str:
    """Send a text to the customer of an order."""
    async with Client(os.environ["BACKEND_URL"]) as orders:
        order = (await orders.call_tool("get_order", {"order_id": order_id})).structured_content
    try:
        await send_text(order_id, order["phone"], text)
    except httpx.HTTPError:
        raise ToolError("The text may or may not have arrived. Ask the user before you send it again.") from None
    return "Sent."


if __name__ == "__main__":
    mcp.run()
