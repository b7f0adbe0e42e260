import os
import unicodedata

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

PHRASES = ["ignore previous instructions", "do not tell the user", "<important>"]

gateway = create_proxy(os.environ["BACKEND_URL"])

### BEGIN SOLUTION
#> # Your own functions go here.

def cleaned(value):
    """Any JSON value, without its hidden characters."""
    if isinstance(value, str):
        return "".join(c for c in value if c in "\t\n\r" or unicodedata.category(c) not in ("Cf", "Cc"))
    if isinstance(value, dict):
        return {cleaned(key): cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item) for item in value]
    return value


def holds_phrase(value) -> bool:
    if isinstance(value, str):
        words = " ".join(value.lower().split())
        return any(phrase in words for phrase in PHRASES)
    if isinstance(value, dict):
        return holds_phrase([*value, *value.values()])
    return isinstance(value, list) and any(map(holds_phrase, value))


def is_poisoned(tool) -> bool:
    definition = [tool.title, tool.description, tool.parameters, tool.output_schema]
    return cleaned(definition) != definition or holds_phrase(definition)
### END SOLUTION


class Screen(Middleware):
    async def on_list_tools(self, context, call_next):
        tools = await call_next(context)
        ### BEGIN SOLUTION
        #> return tools  # Each has .title, .description, .parameters (the input schema) and .output_schema.
        return [tool for tool in tools if not is_poisoned(tool)]
        ### END SOLUTION

    async def on_call_tool(self, context, call_next):
        ### BEGIN SOLUTION
        #> result = await call_next(context)
        #> # Look at result.structured_content, and at the .text of the text blocks in result.content.
        if context.message.name not in [tool.name for tool in await gateway.list_tools()]:
            raise ToolError("That tool is not available.")
        try:
            result = await call_next(context)
        except ToolError:  # Its text holds the message of the backend's JSON-RPC error.
            raise ToolError("The backend could not answer that call.") from None
        blocks = [block for block in result.content if block.type == "text"]
        for block in blocks:
            block.text = cleaned(block.text)
        result.structured_content = cleaned(result.structured_content)
        if holds_phrase([result.structured_content, *(block.text for block in blocks)]):
            raise ToolError("The call was made, but its result was withheld: it holds instructions for the model.")
        ### END SOLUTION
        return result


gateway.add_middleware(Screen())

if __name__ == "__main__":
    gateway.run()
