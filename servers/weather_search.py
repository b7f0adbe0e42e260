"""An MCP server with three tools: the weather in a city, the weather in several, and a web search.

Run it with `python weather_search.py`. Settings come from the environment, or from a `.env` file
in this file's folder or one above it:

    SERPER_API_KEY        needed by web_search (https://serper.dev)
    OPENWEATHER_API_KEY   optional: get_weather asks OpenWeather when wttr.in fails
    UPSTREAM_TIMEOUT      seconds to wait for a service (default 5)
    RETRY_PAUSE           seconds before a failed weather request is repeated (default 0.25, then doubled)
    WTTR_URL, SERPER_URL, OPENWEATHER_URL    other addresses for the services
"""

import asyncio
import logging
import math
import os
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any
from urllib.parse import quote

import httpx
from dotenv import load_dotenv
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field, StringConstraints

load_dotenv(encoding="utf-8-sig")  # Windows editors may begin the file with a byte order mark.


def setting(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def seconds(name: str, default: str) -> float:
    try:
        value = float(setting(name, default))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise SystemExit(f"{name} must be a number of seconds above 0, such as {default}.")
    return value


WTTR_URL = setting("WTTR_URL", "https://wttr.in").rstrip("/")
SERPER_URL = setting("SERPER_URL", "https://google.serper.dev").rstrip("/")
OPENWEATHER_URL = setting("OPENWEATHER_URL", "https://api.openweathermap.org").rstrip("/")
TIMEOUT = seconds("UPSTREAM_TIMEOUT", "5")
RETRY_PAUSE = seconds("RETRY_PAUSE", "0.25")
ATTEMPTS = 3
MAX_RESULTS = 5
MAX_CITIES = 10
CITIES_AT_ONCE = 5
READS_THE_WEB = {"readOnlyHint": True, "openWorldHint": True}

log = logging.getLogger("weather_search")  # Goes to stderr: stdout belongs to the protocol.
mcp = FastMCP("weather-search", mask_error_details=True)
tls = httpx.create_ssl_context()  # Loading the certificates is slow, so every request shares them.


City = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    Field(description="A city's full name, such as 'Mumbai' or 'New York'"),
]
CityAsGiven = Annotated[City, StringConstraints(strip_whitespace=False, min_length=0)]  # A blank goes under errors.


class Hiccup(ToolError):
    """A failure that may be over in a moment, so that asking again makes sense."""


class Weather(BaseModel):
    location: str = Field(description="The place asked for and its country, then any other name that the service gave")
    temperature: str
    condition: str
    humidity: str
    wind: str
    feels_like: str


class Comparison(BaseModel):
    weather: dict[str, Weather] = Field(description="The weather in each city that was found")
    errors: dict[str, str] = Field(description="For each of the other cities, what went wrong")


class Hit(BaseModel):
    title: str
    link: str
    snippet: str = ""


class SearchResults(BaseModel):
    query: str
    results: list[Hit]
    knowledge_graph: str | None = Field(description="A short description of the topic, if one is known")


@mcp.tool(annotations=READS_THE_WEB)
async def get_weather(city: City) -> Weather:
    """Get the current weather in a city."""
    return await find_weather(city)


@mcp.tool(annotations=READS_THE_WEB)
async def compare_weather(
    cities: Annotated[
        list[CityAsGiven], Field(min_length=1, max_length=MAX_CITIES, description="The cities to compare")
    ],
    ctx: Context,
) -> Comparison:
    """Get the current weather in several cities. One that fails is listed under errors, and the rest are kept."""
    places = list(dict.fromkeys(city.strip() for city in cities))
    weather: dict[str, Weather] = {}
    errors: dict[str, str] = {}
    slots = asyncio.Semaphore(CITIES_AT_ONCE)

    async def look_up(city: str) -> None:
        try:
            async with slots:
                weather[city] = await find_weather(city)
        except ToolError as error:
            errors[city] = str(error)
        await ctx.report_progress(len(weather) + len(errors), len(places), city)

    # No task outlives its group, so a cancelled call leaves no request running.
    async with asyncio.TaskGroup() as group:
        for city in places:
            group.create_task(look_up(city))
    if not weather:
        raise ToolError("\n".join(f"{city}: {errors[city]}" for city in places))
    return Comparison(
        weather={city: weather[city.strip()] for city in cities if city.strip() in weather},
        errors={city: errors[city.strip()] for city in cities if city.strip() in errors},
    )


@mcp.tool(annotations=READS_THE_WEB)
async def web_search(
    query: Annotated[
        str,
        StringConstraints(pattern=r"\S", max_length=2000),
        Field(description="What to search for, such as 'latest AI news'"),
    ],
) -> SearchResults:
    """Search the web, and get the top five results."""
    service = "The search service"
    # It is sent only once, since a search whose reply was lost has still been paid for.
    response = await send(
        service,
        "POST",
        f"{SERPER_URL}/search",
        headers={"X-API-KEY": api_key("SERPER_API_KEY")},
        json={"q": query, "num": MAX_RESULTS},
    )
    if response.status_code == 403:
        raise ToolError(f"{service} refused the key. Check SERPER_API_KEY.")
    if response.status_code == 400 and "credits" in response.text:
        raise ToolError("The Serper account has no credits left.")
    with reading(service, response) as page:
        return SearchResults(
            query=query,
            results=page.get("organic", [])[:MAX_RESULTS],
            knowledge_graph=page.get("knowledgeGraph", {}).get("description"),
        )


async def find_weather(city: str) -> Weather:
    # wttr.in reads two letters as a language, and no name as "where the caller is", and answers anyway.
    if not any(letter.isalnum() for letter in city) or (city.isascii() and len(city) < 3):
        raise ToolError(f"{city!r} is not a city name. Write it in full, such as 'Los Angeles'.")
    try:
        return await retrying(ask_wttr, city)
    except ToolError as first_failure:
        if not setting("OPENWEATHER_API_KEY"):
            raise
        try:
            return await retrying(ask_openweather, city)
        except ToolError as second_failure:
            raise ToolError(f"{first_failure} {second_failure}") from None


async def retrying(ask: Callable[[str], Awaitable[Weather]], city: str) -> Weather:
    """Reading the weather changes nothing, so it is safe to repeat."""
    for attempt in range(ATTEMPTS - 1):
        with suppress(Hiccup):
            return await ask(city)
        # The random share keeps requests that failed together from coming back together.
        await asyncio.sleep(RETRY_PAUSE * 2**attempt * random.uniform(1, 1.5))
    return await ask(city)


async def ask_wttr(city: str) -> Weather:
    service = "The weather service"
    response = await send(service, "GET", f"{WTTR_URL}/{quote(city, safe='')}", params={"format": "j1"})
    # An unknown place is a 500 today and a 404 in older versions.
    if response.status_code == 404 or response.text.startswith(("location not found", "Unknown location")):
        raise ToolError(f"{service} knows no city called {city!r}. Check the spelling.")
    with reading(service, response) as report:
        now, area = report["current_condition"][0], report["nearest_area"][0]
        return Weather(
            location=location_of(city, area["areaName"][0]["value"], area["country"][0]["value"]),
            temperature=f"{now['temp_C']}°C / {now['temp_F']}°F",
            condition=now["weatherDesc"][0]["value"].strip(),
            humidity=f"{now['humidity']}%",
            wind=f"{now['windspeedKmph']} km/h",
            feels_like=f"{now['FeelsLikeC']}°C",
        )


async def ask_openweather(city: str) -> Weather:
    service = "OpenWeather"
    query = {"q": city, "units": "metric", "appid": api_key("OPENWEATHER_API_KEY")}
    response = await send(service, "GET", f"{OPENWEATHER_URL}/data/2.5/weather", params=query)
    if response.status_code == 401:
        raise ToolError(f"{service} refused the key. Check OPENWEATHER_API_KEY.")
    if response.status_code == 404:
        raise ToolError(f"{service} knows no city called {city!r}.")
    with reading(service, response) as report:
        main = report["main"]
        return Weather(
            location=location_of(city, report["name"], report["sys"]["country"]),
            temperature=f"{round(main['temp'])}°C / {round(main['temp'] * 9 / 5 + 32)}°F",
            condition=report["weather"][0]["description"].capitalize(),
            humidity=f"{main['humidity']}%",
            wind=f"{round(report['wind']['speed'] * 3.6)} km/h",
            feels_like=f"{round(main['feels_like'])}°C",
        )


def location_of(asked: str, matched: str, country: str) -> str:
    """A service goes by coordinates, and may name a neighbourhood: "Tokyo, Japan (reported for Takehiracho)".

    Its name is kept, since it is also the only sign that a misspelt city was taken for another place.
    """
    city, *regions = [asked] if asked == matched else (part.strip() for part in asked.split(","))
    same = city.casefold() == matched.casefold()
    regions = [region for region in regions if region.casefold() != country.casefold()]
    place = ", ".join(filter(None, [matched if same else city, *regions, country]))
    return place if same or not matched else f"{place} (reported for {matched})"


def api_key(name: str) -> str:
    key = setting(name)
    if not key:
        raise ToolError(f"{name} is not set. Put it in the server's environment or in its .env file.")
    if not (key.isascii() and key.isprintable()):
        raise ToolError(f"{name} holds a character that no key has. Copy it again.")
    return key


async def send(service: str, method: str, url: str, **options: Any) -> httpx.Response:
    """Make one request. The exception's own text is kept out of the error, since a URL can hold a key."""
    try:
        # httpx's timeout is for each read, so a reply that trickles in would never trip it.
        async with asyncio.timeout(TIMEOUT), httpx.AsyncClient(timeout=None, verify=tls) as client:
            return await client.request(method, url, **options)
    except TimeoutError:
        raise ToolError(f"{service} did not answer within {TIMEOUT:g} seconds. Try again later.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        log.warning("%s could not be reached: %s", service, type(error).__name__)
        raise Hiccup(f"{service} could not be reached. Try again later.") from None


@contextmanager
def reading(service: str, response: httpx.Response) -> Iterator[Any]:
    """The JSON of a good response. Any surprise in its status or its shape becomes a tool error."""
    if response.status_code == 429:
        wait = response.headers.get("Retry-After", "")
        when = f"in {wait} seconds" if wait.isdecimal() else "later"
        raise ToolError(f"{service} has had too many requests. Try again {when}.")
    if response.status_code != 200:
        log.warning("%s answered HTTP %d", service, response.status_code)  # Not its body, which may quote a key.
        kind = Hiccup if response.is_server_error else ToolError
        raise kind(f"{service} failed with HTTP {response.status_code}. Try again later.")
    try:
        yield response.json()
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        log.warning("%s sent an unexpected reply: %r", service, error)
        raise ToolError(f"{service} sent a reply that could not be read. Try again later.") from None


if __name__ == "__main__":
    mcp.run(show_banner=False)
