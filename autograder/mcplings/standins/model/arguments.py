"""Picks a call's arguments out of a question. What the question does not say is never made up."""

import math
import re
from typing import Any

from mcplings.standins.cities import find_city, is_country
from mcplings.standins.model.conversation import Json

NAME = r"[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*"
BEFORE_A_PLACE = {"in", "for", "at", "of", "about"}
TOPICS = {"weather", "temperature", "forecast"}
BETWEEN_PLACES = {",", "and", "or", "than", "vs"}
NOT_A_PLACE = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun|to)day|tomorrow|tonight|celsius|fahrenheit|here|there|like|please|what"
    r"|which|will|does|tell|show|give|save|write|weather|summer|winter|spring|autumn|fall|date|time|\w\w?|the|how|can",
    re.I,
)
LONGEST_NAME = 4
NO_CITY = 'I found no city that I know in that. Name one, as in "What is the weather in Oslo?"'


class Missing(Exception):
    """The question lacks a value. The text is for the person who asked."""


def cities_in(question: str) -> list[str]:
    """A name with a capital after "in" is passed on, known or not. Any other must be a city that we know."""
    lists = re.findall(rf"\b(?:in|for|at|of) ({NAME}(?:(?:,| and| or|, and) {NAME})*)", question)
    named = [name for each in lists for name in re.findall(NAME, each) if not NOT_A_PLACE.fullmatch(name)]
    known = _known_cities(question)
    unknown = [name for name in named if not is_country(name) and not any(name in city for city in known)]
    found = [city for city in known if not any(city in name for name in unknown)] + unknown
    return sorted(dict.fromkeys(found), key=lambda city: question.casefold().find(city.casefold()))


def _known_cities(question: str) -> list[str]:
    """Many cities are also words, such as Nice and Mobile, so in lower case one counts only where a place is due."""
    found: list[str] = []
    words, start, end_of_last = re.findall(r"\w[\w-]*|,", question), 0, -2
    while start < len(words):
        before = words[start - 1].lower() if start else ""
        is_last = start + 1 == len(words) and before in TOPICS  # As in "weather oslo".
        is_due = (
            is_last
            or before in BEFORE_A_PLACE
            or (before in BETWEEN_PLACES and start - end_of_last <= 2 and bool(found))
        )
        for end in range(min(start + LONGEST_NAME, len(words)), start, -1):
            name = " ".join(words[start:end])
            leads = not start and "".join(words[end : end + 1]).lower() in TOPICS
            is_name = is_due or leads or (start and name[0].isupper())
            if (
                is_name
                and "," not in name
                and not (NOT_A_PLACE.fullmatch(name) or is_country(name))
                and find_city(name)
            ):
                found.append(name.title() if name.islower() else name)
                start, end_of_last = end - 1, end
                break
        start += 1
    return found


def query_in(question: str) -> str:
    topic = re.sub(
        r"^(what(?:'s| is| are)(?: the)?|search(?: the web)? for|look up|tell me about) ", "", question, flags=re.I
    )
    return re.split(r",? (?:and|then) (?:write|save)\b|[?\n]", topic)[0].strip(" .")


def value_for(schema: Json, question: str, otherwise: str | None = None) -> Any:
    """A value that fits a simple schema. One that the question lacks raises Missing, unless the API demands a value:
    then `otherwise` is given, and fills in for a text."""
    numbers = [number for text in re.findall(r"-?\d+(?:\.\d+)?", question) if math.isfinite(number := float(text))]

    def lacking(filler: Any, advice: str) -> Any:
        if otherwise is None:
            raise Missing(advice)
        return filler

    def value(schema: Json, name: str) -> Any:
        if choices := schema.get("enum"):
            for choice in choices:
                if re.search(rf"(?<!\w){re.escape(str(choice))}(?!\w)", question, re.I):
                    return choice
            return lacking(choices[0], f"The {name} must be one of: {', '.join(map(str, choices))}.")
        match schema.get("type"):
            case "object":
                inner = schema.get("properties", {})
                return {key: value(inner.get(key, {}), key) for key in schema.get("required", [])}
            case "array" if "cit" in name:
                return cities_in(question) or lacking([], NO_CITY)
            case "array":
                return lacking([], f"I cannot make a list for {name}.")
            case "integer" | "number":
                number = numbers.pop(0) if numbers else lacking(0.0, f"Give me a number for {name}, in digits.")
                if number.is_integer():
                    return int(number)
                return number if schema["type"] == "number" else lacking(int(number), f"Give a whole {name}.")
            case "boolean":
                said = re.search(r"\b(?:(true|yes|on)|false|no|off)\b", question, re.I)
                return bool(said[1]) if said else lacking(False, f"Say true or false for {name}.")
        if "city" in name:
            return next(iter(cities_in(question)), None) or lacking(otherwise, NO_CITY)
        if quoted := re.findall(r"https?://\S*[\w/]" if "url" in name else r'["“]([^"”]+)["”]', question):
            return quoted[0]
        if otherwise is None and name in ("query", "question"):
            return query_in(question)
        return lacking(otherwise, f"Give me the {name} in double quotes.")

    return value(schema, "")
