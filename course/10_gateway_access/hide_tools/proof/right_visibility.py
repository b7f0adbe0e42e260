"""FastMCP's own visibility rules, and no middleware."""

import os

from fastmcp.server import create_proxy

TOOLS = {
    "researcher": "get_weather web_search fetch_page",
    "reader": "read_file list_directory",
    "assistant": "get_weather web_search fetch_page read_file list_directory write_file send_alert",
}
allowed = TOOLS.get(os.getenv("GATEWAY_ROLE"), "").split()
gateway = create_proxy(os.environ["BACKEND_URL"])
gateway.disable(components={"tool"})
if allowed:
    gateway.enable(names=set(allowed))
gateway.run()
