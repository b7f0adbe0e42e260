"""urllib, and JSON text for a result."""

import json
import os
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

mcp = FastMCP("dictionary")


@mcp.tool
def lookup_word(word: str, language: str = "en") -> str:
    if word.isspace() or word == "":
        raise ToolError("blank")
    url = f"{os.environ['DICTIONARY_URL']}/api/v2/entries/{language}/{quote(word, safe='')}"
    try:
        with urlopen(url, timeout=float(os.environ["UPSTREAM_TIMEOUT"])) as response:
            entries = json.load(response)
    except HTTPError as error:
        raise ToolError(json.load(error)["title"]) from None
    result = {"word": entries[0]["word"], "phonetic": entries[0].get("phonetic"), "meanings": []}
    for entry in entries:
        for meaning in entry["meanings"]:
            first, *_ = meaning["definitions"]
            result["meanings"].append({"part_of_speech": meaning["partOfSpeech"], "example": None} | first)
    return json.dumps(result)


if __name__ == "__main__":
    mcp.run()
