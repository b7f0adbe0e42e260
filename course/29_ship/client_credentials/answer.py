import asyncio
import os
import sys

from fastmcp import Client
### BEGIN SOLUTION
from fastmcp.client.auth import ClientCredentialsOAuthProvider
### END SOLUTION


async def main(order_ids):
    ### BEGIN SOLUTION
    #> auth = None  # Replace this line with your code.
    auth = ClientCredentialsOAuthProvider(
        client_id=os.environ["CLIENT_ID"],
        client_secret=os.environ["CLIENT_SECRET"],
        issuer=os.environ["OAUTH_ISSUER"],
        scopes=["orders:read"],
    )
    ### END SOLUTION
    async with Client(os.environ["ORDERS_URL"], auth=auth) as client:
        for order_id in order_ids:
            order = (await client.call_tool("get_order", {"order_id": int(order_id)})).structured_content
            print(order_id, order["status"])


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
