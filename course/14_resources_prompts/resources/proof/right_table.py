import json
import os
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ValidationError

server = FastMCP("mine", mask_error_details=True)
OFFERS = [
    ("notes", "notes.md", "text/markdown; charset=utf-8", bytes.decode),
    ("cities", "cities.txt", "application/json", lambda data: json.dumps([*filter(None, data.decode().splitlines())])),
    ("map", "map.png", "image/png", bytes),
]


def offer(name, file, mime_type, convert):
    async def load():
        try:
            return convert(Path(os.environ["WORKSPACE_ROOT"], file).read_bytes())
        except FileNotFoundError:
            raise ValidationError(f"No {file}.") from None

    server.resource(f"station://{name}", name=name, description=f"From {file}", mime_type=mime_type)(load)


for row in OFFERS:
    offer(*row)
server.run()
