"""One record for each user, whose ticket is given again until it is used. It sets a request state."""

import os
import uuid
from collections import defaultdict

import httpx
import mcp_types as T
from fastmcp import Context, FastMCP
from fastmcp.server.auth.providers.jwt import JWTVerifier
from fastmcp.server.dependencies import get_access_token
from starlette.responses import JSONResponse

issuer, public = os.environ["OAUTH_ISSUER"], os.environ["PUBLIC_URL"]
auth, cookies = (
    JWTVerifier(jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=public + p) for p in ("/mcp", "/connect")
)
mcp = FastMCP("parcels", auth=auth)
people = defaultdict(lambda: {"ticket": str(uuid.uuid4())})


@mcp.tool
def track_parcel(number: int, ctx: Context):
    me = people[get_access_token().claims["sub"]]
    if "key" in me:
        return httpx.get(f"{os.environ['CARRIER_URL']}/parcels/{number}", headers={"X-API-Key": me["key"]}).text
    if ctx.request_state == "asked" and ctx.input_responses["connect"].action in ("decline", "cancel"):
        raise ValueError("You said no.")
    if getattr(ctx.session.client_capabilities.elicitation, "url", None) is None:
        raise ValueError("This host opens no pages.")
    ask = T.ElicitRequest(params=T.ElicitRequestURLParams(message="Key?", url=f"{public}/connect/{me['ticket']}"))
    return T.InputRequiredResult(input_requests={"connect": ask}, request_state="asked")


@mcp.custom_route("/connect/{ticket}", methods=["POST"])
async def connect(request):
    session = await cookies.verify_token(request.cookies.get("session", ""))
    given = await request.json()
    for user, record in people.items():
        if record.get("ticket") == request.path_params["ticket"]:
            if not session or session.claims["sub"] != user:
                return JSONResponse({"error": "not yours"}, 403)
            people[user] = given
            return JSONResponse({"ok": True})
    return JSONResponse({"error": "unknown"}, 404)


mcp.run(transport="http", host="127.0.0.1", port=int(os.environ["PORT"]))
