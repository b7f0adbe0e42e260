"""The untrusted text that the team starts from: a public web page, or a file."""

from pathlib import Path

from _public_web import MAX_BYTES, fetch
from bs4 import BeautifulSoup
from fastmcp.exceptions import ToolError

from agent.errors import AgentError
from agent.team.skills import read_text

MAX_CHARACTERS = 20_000


async def read_page(place: str) -> str:
    if place.startswith(("http://", "https://")):
        try:
            page = await fetch(place)
        except ToolError as error:
            raise AgentError(str(error)) from None
        text = BeautifulSoup(page.body, "html.parser", from_encoding=page.charset).get_text(" ")
    else:
        text = read_text(Path(place), MAX_BYTES)
        if place.lower().endswith((".html", ".htm")):
            text = BeautifulSoup(text, "html.parser").get_text(" ")
    text = " ".join(text.split())
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise AgentError(f"The page has {len(text):,} characters of text. The reader takes 1 to {MAX_CHARACTERS:,}.")
    return text
