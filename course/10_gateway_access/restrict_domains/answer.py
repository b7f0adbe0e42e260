import os
from urllib.parse import urljoin, urlsplit

from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware

ALLOWED_HOSTS = os.environ["ALLOWED_HOSTS"].lower().split(",")
MAX_REDIRECTS = 3

gateway = create_proxy(os.environ["BACKEND_URL"])


def check_url(url):
    """Raise ToolError unless this URL may be fetched."""
    ### BEGIN SOLUTION
    #> # Your code here.
    try:
        parts = urlsplit(url)
    except ValueError:
        raise ToolError(f"{url!r} is not a valid URL.") from None
    if parts.scheme != "https" or "@" in parts.netloc:
        raise ToolError("The URL must begin with https://, and hold no user name.")
    if (parts.hostname or "").removesuffix(".") not in ALLOWED_HOSTS:
        raise ToolError(f"{url!r} is not allowed. The hosts are: {', '.join(ALLOWED_HOSTS)}.")
    ### END SOLUTION


class RestrictDomains(Middleware):
    async def on_call_tool(self, context, call_next):
        if context.message.name != "fetch_page":
            return await call_next(context)
        arguments = context.message.arguments
        ### BEGIN SOLUTION
        #> check_url(arguments["url"])
        #> result = await call_next(context)
        #> location = (result.structured_content or {}).get("location")  # None, unless it is a redirect.
        #> return result
        for _ in range(MAX_REDIRECTS + 1):
            check_url(arguments["url"])
            result = await call_next(context)
            location = (result.structured_content or {}).get("location")
            if not location:
                return result
            try:
                arguments["url"] = urljoin(arguments["url"], location)
            except ValueError:
                raise ToolError(f"The page redirects to {location!r}, which is not a valid URL.") from None
        raise ToolError(f"The page redirects more than {MAX_REDIRECTS} times.")
        ### END SOLUTION


gateway.add_middleware(RestrictDomains())

if __name__ == "__main__":
    gateway.run()
