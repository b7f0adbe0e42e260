"""The MCP App that draws a list of orders. A host that draws nothing gets the same tools and results."""

from importlib.resources import files

from fastmcp.apps import AppConfig

URI = "ui://orders/list.html"
DRAWN = AppConfig(resource_uri=URI)
MODEL_ONLY = AppConfig(visibility=["model"])
"""A host does not let the page call such a tool."""


def orders_page() -> str:
    """A table of orders. It holds no data, and needs nothing from the network."""
    return files(__package__).joinpath("app.html").read_text("utf-8")
