import json
import os
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.exceptions import ValidationError
from mcp.shared.uri_template import UriTemplate
from pydantic import BaseModel

PATTERN = "station://temperature/{device}{?units}"
SCALES = {"celsius": lambda c: c, "fahrenheit": lambda c: c * 1.8 + 32}
mcp = FastMCP("mine")


class Reading(BaseModel):
    device: str
    temperature: float
    units: str
    source: str = "station"


def load():
    return json.loads(Path(os.environ["WORKSPACE_ROOT"], "readings.json").read_bytes())


@mcp.resource(PATTERN, mime_type="application/json", description="One thermometer")
async def one(device: str, units: str | None = None) -> str:
    units = units or "celsius"
    try:
        return Reading(device=device, temperature=SCALES[units](load()[device]), units=units).model_dump_json()
    except KeyError as error:
        raise ValidationError(f"Unknown: {error}") from None


@mcp.resource("station://devices", mime_type="application/json")
async def every() -> str:
    template = UriTemplate.parse(PATTERN)
    return json.dumps([template.expand({"device": name, "units": "celsius"}) for name in sorted(load())])


mcp.run()
