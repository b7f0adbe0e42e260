"""requests with one more field in the body, and the limits in the schema."""

import os
from typing import Annotated

import requests
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import Field

URL = os.getenv("TRANSLATE_URL", "")
server = FastMCP("translator")


@server.tool
def translate_text(
    text: Annotated[str, Field(max_length=2000, pattern=r"\S")], target_language: str, source_language: str = "auto"
):
    if URL == "":
        raise ToolError("TRANSLATE_URL?")
    body = {"q": text, "source": source_language, "target": target_language, "format": "text"}
    response = requests.post(URL + "/translate", json=body, timeout=float(os.environ["UPSTREAM_TIMEOUT"]))
    reply = response.json()
    if not response.ok:
        raise ToolError(reply.get("error", "It failed."))
    source = source_language if source_language != "auto" else reply["detectedLanguage"]["language"]
    return {"translation": reply["translatedText"], "source_language": source, "target_language": target_language}


server.run()
