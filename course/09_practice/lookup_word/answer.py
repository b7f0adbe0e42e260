import os
### BEGIN SOLUTION
from urllib.parse import quote
### END SOLUTION

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

DICTIONARY_URL = os.environ.get("DICTIONARY_URL", "https://api.dictionaryapi.dev")
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("reading")


@mcp.tool
def lookup_word(word: str) -> dict:
    """Get the pronunciation and the meanings of an English word."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    if not word.strip():
        raise ToolError("Give a word to look up.")
    try:
        response = httpx.get(f"{DICTIONARY_URL}/api/v2/entries/en/{quote(word, safe='')}", timeout=TIMEOUT)
    except httpx.HTTPError:
        raise ToolError("The dictionary did not answer. Try again later.") from None
    if response.status_code == 404:
        raise ToolError(f"The dictionary has no word {word!r}. Check the spelling.")
    if response.status_code != 200:
        raise ToolError("The dictionary failed. Try again later.")

    entries = response.json()
    meanings = [
        {
            "part_of_speech": meaning["partOfSpeech"],
            "definition": meaning["definitions"][0]["definition"],
            "example": meaning["definitions"][0].get("example"),
        }
        for entry in entries
        for meaning in entry["meanings"]
    ]
    return {"word": entries[0]["word"], "phonetic": entries[0].get("phonetic"), "meanings": meanings}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
