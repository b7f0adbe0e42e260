import os

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

gateway = create_proxy(os.environ["BACKEND_URL"])


class ValidateArguments(Middleware):
    async def on_call_tool(self, context, call_next):
        tool = await gateway.get_tool(context.message.name)  # Its schema is tool.parameters.
        ### BEGIN SOLUTION
        #> # Check context.message.arguments here.
        if tool is None:
            raise ToolError(f"Unknown tool: {context.message.name!r}")
        validator = Draft202012Validator(tool.parameters | {"additionalProperties": False})
        errors = validator.iter_errors(context.message.arguments)
        causes = [best_match([error]) for error in errors]  # It looks inside an anyOf.
        problems = [f"{error.json_path}: {error.message}" for error in causes]
        if problems:
            raise ToolError(f"Invalid arguments. {'; '.join(problems)}")
        ### END SOLUTION
        return await call_next(context)


gateway.add_middleware(ValidateArguments())

if __name__ == "__main__":
    gateway.run()
