import json
import os

import anyio
import requests
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

os.environ["OTEL_SERVICE_NAME"] = "notifier"
file = open(os.environ["TRACE_FILE"], "a", encoding="utf-8")  # noqa: SIM115


def line(span):
    shown = json.loads(span.to_json())
    del shown["events"]
    shown["status"].pop("description", None)
    return json.dumps(shown) + "\n"


exporter = ConsoleSpanExporter(out=file, formatter=line)
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(SimpleSpanProcessor(exporter))
tracer, mcp = provider.get_tracer(__name__), FastMCP("notifier")


@tracer.start_as_current_span("send text")
def send(order_id, body):
    trace.get_current_span().set_attribute("order.id", order_id)
    TraceContextTextMapPropagator().inject(headers := {})
    url = os.environ["ALERTS_URL"] + "/messages"
    status = requests.post(url, json=body, headers=headers, timeout=30, allow_redirects=False).status_code
    if status >= 300:
        raise requests.HTTPError(f"HTTP {status}")


@mcp.tool
async def notify_customer(order_id: int, text: str) -> str:
    """Notify."""
    with tracer.start_as_current_span("all the work"):
        async with Client(os.environ["BACKEND_URL"]) as orders:
            order = (await orders.call_tool("get_order", {"order_id": order_id})).structured_content
        try:
            await anyio.to_thread.run_sync(send, order_id, {"to": order["phone"], "text": text})
        except requests.RequestException as error:
            raise ToolError("It failed.") from error
    return "Sent."


mcp.run()
