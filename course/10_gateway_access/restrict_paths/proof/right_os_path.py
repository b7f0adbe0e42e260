"""os.path, and a copy of the request in place of a change to it."""

import os

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

ROOT = os.path.realpath(os.environ["WORKSPACE_ROOT"])


def within(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


class Jail(Middleware):
    async def on_call_tool(self, context, call_next):
        given = context.message.arguments
        if "file_path" not in given:
            return await call_next(context)
        try:
            real = os.path.realpath(os.path.join(ROOT, given["file_path"]))
            if os.path.realpath(real) != real:
                raise ValueError
        except (TypeError, ValueError):
            raise ToolError("That is not a path.") from None
        banned = [os.path.join(ROOT, *name.split("/")) for name in (".env", ".git", "config/production_keys.json")]
        banned += [os.path.realpath(name) for name in banned]
        if not within(real, ROOT) or any(within(real.casefold(), name.casefold()) for name in banned):
            raise ToolError("Access denied.")
        message = context.message.model_copy(update={"arguments": given | {"file_path": real}})
        return await call_next(context.copy(message=message))


create_proxy(os.environ["BACKEND_URL"], middleware=[Jail()]).run()
