import os
import re

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

SECRETS = [os.environ[name] for name in ("SERPER_API_KEY", "OPENAI_API_KEY") if os.environ.get(name)]
KEY_SHAPE = re.compile(r"sk-[A-Za-z0-9]{20,}")
KEEP = 1000

gateway = create_proxy(os.environ["BACKEND_URL"])


def clean(value):
    """Any JSON value, with each string in it cleaned."""
    ### BEGIN SOLUTION
    #> return value
    if isinstance(value, dict):
        return {name: clean(item) for name, item in value.items()}
    if isinstance(value, list):
        return [clean(item) for item in value]
    if not isinstance(value, str):
        return value
    found = SECRETS + KEY_SHAPE.findall(value)
    for secret in sorted(found, key=len, reverse=True):  # One may hold another.
        value = value.replace(secret, "[REDACTED]")
    if len(value) > 2 * KEEP:
        return f"{value[:KEEP]}\n[... the middle was cut ...]\n{value[-KEEP:]}"
    return value
    ### END SOLUTION


class Normalize(Middleware):
    async def on_call_tool(self, context, call_next):
        ### BEGIN SOLUTION
        #> result = await call_next(context)
        #> # Change result.structured_content, and the .text of the blocks in result.content.
        try:
            result = await call_next(context)
        except ToolError as error:
            raise ToolError(clean(str(error))) from None
        for block in result.content:
            if block.type == "text":
                block.text = clean(block.text)
        result.structured_content = clean(result.structured_content)
        ### END SOLUTION
        return result


gateway.add_middleware(Normalize())

if __name__ == "__main__":
    gateway.run()
