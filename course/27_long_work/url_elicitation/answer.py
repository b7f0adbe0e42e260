import os
import secrets

import httpx
import mcp_types as T
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from starlette.responses import HTMLResponse, Response

ISSUER, PUBLIC_URL = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
PAGE = """<!doctype html><title>Connect your carrier</title>
<label>Your carrier key <input id="key" type="password"></label> <button id="save">Save</button>
<script>
save.onclick = async () => {
  const response = await fetch(location.href, {method: "POST", body: JSON.stringify({key: key.value})});
  document.body.textContent = response.ok ? "Saved. Go back to your chat." : "This link is used, or is not yours.";
};
</script>"""

auth = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/mcp")
browsers = JWTVerifier(jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER, audience=f"{PUBLIC_URL}/connect")
mcp = FastMCP("parcels", auth=auth, mask_error_details=True)
tickets = {}  # For each ticket, its user.
keys = {}  # For each user, their key.


async def signed_in(request) -> str | None:
    """The user of this browser, by the cookie that the shop's sign-in gave it."""
    session = await browsers.verify_token(request.cookies.get("session", ""))
    return session.claims["sub"] if session else None


async def ask_carrier(number: int, key: str) -> str:
    async with httpx.AsyncClient(base_url=os.environ["CARRIER_URL"], timeout=60) as carrier:
        return (await carrier.get(f"/parcels/{number}", headers={"X-API-Key": key})).raise_for_status().text


@mcp.tool
async def track_parcel(number: int, ctx: Context) -> str | T.InputRequiredResult:
    """Say where a parcel is."""
    user = get_access_token().claims["sub"]
    if user in keys:
        return await ask_carrier(number, keys[user])
    ### BEGIN SOLUTION
    #> raise ToolError("Tell me your carrier key.")
    elicitation = ctx.session.client_capabilities.elicitation
    if elicitation is None or elicitation.url is None:
        raise ToolError("You have no carrier key here, and this host cannot open the page that asks for one.")
    if any(answer.action != "accept" for answer in (ctx.input_responses or {}).values()):
        raise ToolError("Parcels cannot be tracked without your carrier key.")
    ticket = secrets.token_urlsafe()
    tickets[ticket] = user
    params = T.ElicitRequestURLParams(message="Enter your carrier key.", url=f"{PUBLIC_URL}/connect/{ticket}")
    return T.InputRequiredResult(input_requests={"key": T.ElicitRequest(params=params)})
    ### END SOLUTION


@mcp.custom_route("/connect/{ticket}", methods=["GET", "POST"])
async def connect(request):
    if request.method != "POST":
        return HTMLResponse(PAGE)
    ticket, key = request.path_params["ticket"], (await request.json())["key"]
    ### BEGIN SOLUTION
    #> return Response(status_code=404)
    user = await signed_in(request)
    if ticket not in tickets:
        return Response(status_code=404)
    if user != tickets[ticket]:
        return Response(status_code=403)
    del tickets[ticket]
    keys[user] = key
    return Response()
    ### END SOLUTION


if __name__ == "__main__":
    mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]), stateless_http=True)
