"""Pillow, content blocks made by hand, and the names after the numbers."""

import base64
import io
from typing import Annotated

from fastmcp import FastMCP
from mcp_types import ImageContent, TextContent
from PIL import Image, ImageDraw
from pydantic import Field

server = FastMCP("statistics")


@server.tool
async def analyze_data(data: Annotated[list[float], Field(min_length=1)], colour: str = "navy"):
    ordered, count = sorted(data), len(data)
    mean, median = sum(data) / count, (ordered[count // 2] + ordered[(count - 1) // 2]) / 2
    picture = Image.new("RGB", (200, 100), "white")
    scale = 50 / (max(map(abs, data)) or 1)
    for place, value in enumerate(data):
        x = (place + 0.5) * 200 / count
        ImageDraw.Draw(picture).line([(x, 50), (x, 50 - value * scale)], colour, 4)
    picture.save(buffer := io.BytesIO(), "PNG")
    return [
        ImageContent(data=base64.b64encode(buffer.getvalue()).decode(), mime_type="image/png"),
        TextContent(text=f"{count} values: {mean} (mean), {median} (median)"),
    ]


server.run()
