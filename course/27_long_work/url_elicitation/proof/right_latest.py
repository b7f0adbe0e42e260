"""Only a user's latest ticket holds."""

import os
import secrets

import httpx
import mcp_types as T
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse

issuer, public = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
mcp = FastMCP("parcels", auth=JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=f"{public}/mcp"))
browsers = JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=f"{public}/connect")
latest, keys = {}, {}


@mcp.tool
async def track_parcel(number: int, ctx: Context):
    user = get_access_token().claims["sub"]
    if key := keys.get(user):
        async with httpx.AsyncClient(headers={"x-api-key": key}) as http:
            return {"where": (await http.get(f"{os.environ['CARRIER_URL']}/parcels/{number}")).text}
    declared = ctx.session.client_capabilities.model_dump(exclude_none=True)
    actions = {each.action for each in (ctx.input_responses or {}).values()}
    if "url" not in declared.get("elicitation", {}) or actions - {"accept"}:
        raise ToolError("No key.")
    latest[user] = secrets.token_hex(10)
    params = T.ElicitRequestURLParams(message="Open this.", url=f"{public}/connect/{latest[user]}")
    return T.InputRequiredResult(input_requests={latest[user][:4]: T.ElicitRequest(params=params)})


@mcp.custom_route("/connect/{ticket}", methods=["POST"])
async def connect(request):
    ticket, session = request.path_params["ticket"], await browsers.verify_token(request.cookies.get("session", ""))
    user, key = session and session.claims["sub"], (await request.json())["key"]
    if latest.get(user) != ticket:
        raise HTTPException(403 if ticket in latest.values() else 404)
    keys[user] = key
    latest.pop(user)
    return PlainTextResponse("Saved")


mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]), stateless_http=True)
