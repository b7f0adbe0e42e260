import os
from pathlib import Path

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

ROOT = Path(os.environ["WORKSPACE_ROOT"]).resolve()
PROTECTED = [".env", ".git", "config/production_keys.json"]  # Counted from ROOT.

gateway = create_proxy(os.environ["BACKEND_URL"])


class RestrictPaths(Middleware):
    async def on_call_tool(self, context, call_next):
        arguments = context.message.arguments  # What you change in this dict is what the backend gets.
        ### BEGIN SOLUTION
        #> # Check arguments["file_path"] here, if there is one.
        if "file_path" in arguments:
            given = arguments["file_path"]
            if not isinstance(given, str):
                raise ToolError("file_path must be a string.")
            path = (ROOT / given).resolve()
            if path != path.resolve() or not path.is_relative_to(ROOT):
                raise ToolError(f"{given!r} is outside the workspace.")
            places = [ROOT / name for name in PROTECTED]
            places += [place.resolve() for place in places]  # A protected name may be a symlink too.
            if any(Path(str(path).lower()).is_relative_to(str(place).lower()) for place in places):
                raise ToolError(f"{given!r} is protected.")
            arguments["file_path"] = str(path)
        ### END SOLUTION
        return await call_next(context)


gateway.add_middleware(RestrictPaths())

if __name__ == "__main__":
    gateway.run()
