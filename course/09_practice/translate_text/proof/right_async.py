"""Async, with a dataclass for a result and its own words for a 400."""

import os
from dataclasses import dataclass

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("translator", mask_error_details=True)


@dataclass
class Translation:
    translation: str
    source_language: str


@mcp.tool
async def translate_text(text: str, target_language: str, source_language: str | None = None) -> Translation:
    if not (text.split() and len(text) <= 2000):
        raise ToolError("Bad length")
    if not os.environ.get("TRANSLATE_URL"):
        raise ToolError("Translation is off until TRANSLATE_URL is set")
    body = {"q": text, "source": source_language or "auto", "target": target_language}
    async with httpx.AsyncClient(base_url=os.environ["TRANSLATE_URL"]) as client:
        response = await client.post("/translate", json=body, timeout=float(os.environ["UPSTREAM_TIMEOUT"]))
    if response.status_code == 400:
        raise ToolError(f"Cannot translate from {body['source']} to {target_language}")
    match response.raise_for_status().json():
        case {"translatedText": translation, "detectedLanguage": {"language": detected}} if body["source"] == "auto":
            return Translation(translation, detected)
        case reply:
            return Translation(reply["translatedText"], body["source"])


if __name__ == "__main__":
    mcp.run()
