"""The weather/search server with resources, templates and prompts.

Run it with `python weather_station.py`. It uses weather_search.py, which lies beside it, and that program's settings.
WORKSPACE_ROOT names the station's folder, which may hold:

    notes.md, cities.txt, map.png    offered as station://notes, station://cities and station://map
    readings.json                    each device's temperature in °C, such as {"roof": 21.5}
    app.log, and .py files           embedded by the prompt analyze-project
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import mcp_types as T
import weather_search
from fastmcp import FastMCP
from fastmcp.exceptions import ResourceError
from fastmcp.prompts import Message
from mcp import MCPError
from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

MAX_BYTES = 5_000_000
MAX_LOG_BYTES = 200_000
UNITS = ["celsius", "fahrenheit"]
READINGS = TypeAdapter(dict[str, FiniteFloat])

mcp = FastMCP("weather-station", mask_error_details=True)
mcp.mount(weather_search.mcp)


@mcp.resource("station://notes", mime_type="text/markdown")
def notes() -> str:
    """The notes of the station's keeper."""
    return text_of(find("notes.md"))


@mcp.resource("station://cities", mime_type="application/json")
def cities() -> list[str]:
    """The cities that the station follows."""
    return [line.strip() for line in text_of(find("cities.txt")).splitlines() if line.strip()]


@mcp.resource("station://map", mime_type="image/png")
def weather_map() -> bytes:
    """The latest weather map."""
    return bytes_of(find("map.png"))


@mcp.resource("station://devices", mime_type="application/json")
def devices() -> list[str]:
    """The URI of each device's temperature."""
    return [f"station://temperature/{quote(name, safe='')}" for name in readings()]


@mcp.resource("station://temperature/{device}{?units}", mime_type="application/json")
def temperature(device: str, units: str = "celsius") -> dict[str, Any]:
    """A device's latest temperature. The units are celsius or fahrenheit."""
    if units not in UNITS:
        raise MCPError(T.INVALID_PARAMS, "The units must be celsius or fahrenheit.")
    celsius = readings().get(device)
    if celsius is None:
        raise MCPError(T.INVALID_PARAMS, f"There is no device called {device!r}. See station://devices.")
    value = celsius if units == "celsius" else round(celsius * 9 / 5 + 32, 1)
    return {"device": device, "temperature": value, "units": units}


@mcp.prompt(name="what-to-wear")
def what_to_wear(city: str, hours: Annotated[int, Field(ge=1, le=24)] = 2) -> str:
    """Ask what to wear for some time outdoors.

    Args:
        city: Where you will be.
        hours: How long you will be outside.
    """
    return f"I will be outside in {city} for {hours} hours. Check the weather, and say in three lines what to wear."


@mcp.prompt(name="analyze-project")
def analyze_project(path: str, lines: Annotated[int, Field(ge=1, le=200)] = 20) -> list[Message]:
    """Look for the cause of a problem in the log and a source file.

    Args:
        path: A .py file in the station's folder.
        lines: How many of the log's last lines to attach.
    """
    file = find(path)
    if file.suffix != ".py":
        raise MCPError(T.INVALID_PARAMS, "Only a .py file can be attached.")
    return [
        Message("Read this log and this code. What went wrong, and which line would you change?"),
        attached("logs://recent", "text/plain", end_of_log(lines)),
        attached(file.as_uri(), "text/x-python", text_of(file)),
    ]


@mcp.completion
def suggest(ref: object, argument: T.CompletionArgument, context: object) -> list[str]:
    with suppress(MCPError, ResourceError):  # With no file there is nothing to suggest, and that is no fault.
        known = {"city": cities, "device": readings, "units": lambda: UNITS}.get(argument.name, list)()
        return [each for each in known if each.casefold().startswith(argument.value.casefold())]
    return []


def attached(uri: str, mime_type: str, text: str) -> Message:
    return Message(T.EmbeddedResource(resource=T.TextResourceContents(uri=uri, mime_type=mime_type, text=text)))


def readings() -> dict[str, float]:
    try:
        return READINGS.validate_json(text_of(find("readings.json")), strict=True)
    except ValidationError:
        raise ResourceError('readings.json must hold an object of numbers, such as {"roof": 21.5}.') from None


def end_of_log(lines: int) -> str:
    """A log can be of any size, so only its end is read."""
    with suppress(MCPError), find("app.log").open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
        return "\n".join(log.read(MAX_LOG_BYTES).decode(errors="replace").splitlines()[-lines:])
    return ""


def find(name: str) -> Path:
    if not (folder := weather_search.setting("WORKSPACE_ROOT")):
        raise ResourceError("WORKSPACE_ROOT is not set. Set it to the station's folder.")
    root = Path(folder).resolve()
    with suppress(OSError, ValueError, RuntimeError):  # No such file, a name too long, a NUL, a loop of symlinks.
        file = (root / name).resolve(strict=True)
        if file.is_relative_to(root) and file.is_file():
            return file
    raise MCPError(T.INVALID_PARAMS, f"The station's folder has no file {name[:200]!r}.")


def bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise ResourceError(f"{file.name} could not be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise ResourceError(f"{file.name} is larger than {MAX_BYTES:,} bytes.")
    return data


def text_of(file: Path) -> str:
    try:
        return bytes_of(file).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ResourceError(f"{file.name} is not UTF-8 text.") from None


if __name__ == "__main__":
    mcp.run(show_banner=False)
