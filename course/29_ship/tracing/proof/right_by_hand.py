import json
import os

import httpx
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

os.environ["OTEL_SERVICE_NAME"] = "notifier"
file = open(os.environ["TRACE_FILE"], "a", encoding="utf-8")  # noqa: SIM115


def line(span):
    shown = json.loads(span.to_json())
    return json.dumps(shown | {"status": {"status_code": span.status.status_code.name}, "events": []}) + "\n"


exporter = ConsoleSpanExporter(out=file, formatter=line)
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(SimpleSpanProcessor(exporter))
tracer, mcp = provider.get_tracer(__name__), FastMCP("notifier")


@mcp.tool
async def notify_customer(order_id: int, text: str) -> str:
    """Notify."""
    async with Client(os.environ["BACKEND_URL"], mode="legacy") as orders:
        order = (await orders.call_tool("get_order", {"order_id": order_id})).structured_content
    span = tracer.start_span("send text", kind=trace.SpanKind.CLIENT)
    span.set_attributes({"order.id": str(order_id), "text.length": len(text)})
    ids = span.get_span_context()
    headers = {"Traceparent": f"00-{ids.trace_id:032x}-{ids.span_id:016x}-01"}
    try:
        async with httpx.AsyncClient(headers=headers, timeout=30) as http:
            body = {"to": order["phone"], "text": text}
            worked = (await http.post(os.environ["ALERTS_URL"] + "/messages", json=body)).is_success
    except httpx.TransportError:
        worked = False
    span.set_status(trace.StatusCode.OK if worked else trace.StatusCode.ERROR)
    span.end()
    if not worked:
        raise ToolError("Ikke sendt.")
    return "Sent."


mcp.run()
