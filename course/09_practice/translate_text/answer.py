import os

import httpx
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError

TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))

mcp = FastMCP("reading")


@mcp.tool
def translate_text(text: str, target_language: str, source_language: str = "auto") -> dict:
    """Translate a text. A language is a code, such as "es" for Spanish."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    service = os.environ.get("TRANSLATE_URL")
    if not service:
        raise ToolError("There is no translation service. Set TRANSLATE_URL to a LibreTranslate server.")
    if not text.strip() or len(text) > 2000:
        raise ToolError("Give a text of 1 to 2,000 characters.")
    body = {"q": text, "source": source_language, "target": target_language}
    try:
        response = httpx.post(f"{service}/translate", json=body, timeout=TIMEOUT)
    except httpx.HTTPError:
        raise ToolError("The translation service did not answer. Try again later.") from None
    if response.status_code == 400:
        raise ToolError(f"The translation service refused: {response.json()['error']}.")
    if response.status_code != 200:
        raise ToolError("The translation service failed. Try again later.")

    reply = response.json()
    if source_language == "auto":
        source_language = reply["detectedLanguage"]["language"]
    return {"translation": reply["translatedText"], "source_language": source_language}
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run()
