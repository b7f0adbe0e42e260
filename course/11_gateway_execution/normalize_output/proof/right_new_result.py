"""One pattern for every secret, and a new result in place of a changed one."""

import os
import re

from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

known = [re.escape(os.environ[name]) for name in ("SERPER_API_KEY", "OPENAI_API_KEY") if os.environ.get(name)]
known.sort(key=len, reverse=True)
SECRET = re.compile("|".join([*known, "sk-[a-zA-Z0-9]{20,}"]))


def tidy(value):
    match value:
        case str():
            text = SECRET.sub("[REDACTED]", value)
            return text if len(text) <= 2000 else text[:1000] + "…" + text[-1000:]
        case list():
            return list(map(tidy, value))
        case dict():
            return dict(zip(value, map(tidy, value.values()), strict=True))
    return value


class Tidy(Middleware):
    async def on_call_tool(self, context, call_next):
        try:
            old = await call_next(context)
        except Exception as error:
            return ToolResult(tidy(str(error)), is_error=True)
        blocks = [b.model_copy(update={"text": tidy(b.text)}) if hasattr(b, "text") else b for b in old.content]
        return ToolResult(blocks, tidy(old.structured_content), meta=old.meta, is_error=old.is_error)


create_proxy(os.environ["BACKEND_URL"], middleware=[Tidy()]).run()
