"""A learner types what they like. The stand-ins answer it, or say that they cannot: they never crash or pretend."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcplings.standins.cities import find_city
from mcplings.standins.model import Message, Prompt, call, follow_rules
from mcplings.standins.model.conversation import Offered

ROUTER = 'Choose get_weather(city) or web_search(query). Reply with JSON: {"tool": "...", "params": {...}}'
PARAMETERS = {
    "get_weather": {"city": {"type": "string"}},
    "web_search": {"query": {"type": "string"}},
    "chat__set_colour": {"colour": {"type": "string", "enum": ["blue", "green"]}},
    "chat__set_title": {"title": {"type": "string"}},
    "calculate_sum": {"a": {"type": "integer"}, "b": {"type": "number"}},
}
TOOLS = {
    name: Offered(name, "", {"type": "object", "properties": fields, "required": list(fields)}, False)
    for name, fields in PARAMETERS.items()
}


def reply(question, *before, tools=TOOLS):
    return follow_rules(Prompt("chat", {}, [*before, Message("user", question)], tools))


def route(question):
    return json.loads(reply(question, Message("system", ROUTER), tools={}))


@pytest.mark.parametrize(
    ("question", "cities"),
    [
        ("weather in seattle", ["Seattle"]),
        ("seattle weather?", ["Seattle"]),
        ("is it raining in rio de janeiro or in cape town", ["Rio De Janeiro", "Cape Town"]),
        ("What is the weather in Rio de Janeiro?", ["Rio de Janeiro"]),
        ("temperature in oslo, lima and İzmir", ["Oslo", "Lima", "İzmir"]),
        ("Is the weather nice in Austin, for Monday?", ["Austin"]),
        ("Weather in Lyon, France, in Celsius", ["Lyon"]),
        ("Is Madrid warmer than Rome?", ["Madrid", "Rome"]),
        ("What is the weather in Atlantis?", ["Atlantis"]),
    ],
)
def test_it_finds_the_cities(question, cities):
    assert reply(question) == [call("get_weather", city=city) for city in cities]
    assert route(question)["params"] == {"city": cities[0]}


@pytest.mark.parametrize(
    ("question", "advice"),
    [
        ("What is the weather like today?", "no city"),
        ("do i need an umbrella in this climate", "no city"),
        ("Set the chat colour to red", "one of: blue, green"),
        ("set the chat color to evergreen", "one of: blue, green"),
        ("Set the chat title", "double quotes"),
        ("What is the sum of two and two?", "in digits"),
    ],
)
def test_it_says_what_is_missing_and_calls_nothing(question, advice):
    assert advice in reply(question)
    assert "I have done nothing" in reply(question)


def test_a_route_without_a_city_is_none():
    assert route("What is the weather like today?")["tool"] == "none"


def test_it_reports_a_result_once():
    earlier = [
        Message("user", "Weather in Oslo?"),
        Message("assistant", calls=(call("get_weather", city="Oslo"),)),
        Message("tool", '{"location": "Oslo", "temperature": "-3°C"} Error: stale'),
        Message("assistant", "In Oslo it is -3°C."),
    ]
    assert reply("Thanks!", *earlier) == reply("Thanks!")
    assert "4°C" in reply("And here?", *earlier, Message("user", '{"location": "the garden", "temperature": "4°C"}'))


WORDS = (
    'weather in cold Oslo seattle and , ? " { } \n set chat colour title green sum 2 2.5 news search who get web call'
)
PIECES = st.sampled_from([*WORDS.split(" "), "9" * 400, "call get_weather with {", "save it to a.txt"])


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES | st.text(max_size=8), max_size=12).map(" ".join))
def test_any_text_gets_words_or_calls_made_of_that_text(question):
    said = reply(question)
    assert said
    for each in [] if isinstance(said, str) or "call " in question else said:
        arguments = json.loads(each.arguments)
        assert arguments.keys() == PARAMETERS[each.name].keys()
        for value in arguments.values():
            assert not isinstance(value, str) or all(word in question.casefold() for word in value.casefold().split())
    assert route(question)["tool"] in ("get_weather", "web_search", "none")


@pytest.mark.parametrize(
    ("asked", "name", "code"),
    [
        ("SEATTLE", "Seattle", "US"),
        ("bogota", "Bogotá", "CO"),
        ("Cologne", "Köln", "DE"),
        ("Hyderabad", "Hyderabad", "IN"),
        ("Hyderabad, Pakistan", "Hyderabad", "PK"),
        ("Vaduz", "Vaduz", "LI"),
    ],
)
def test_the_larger_cities_are_known(asked, name, code):
    assert (find_city(asked).name, find_city(asked).country_code) == (name, code)


def test_a_city_has_one_weather_under_all_its_names():
    assert find_city("Bombay").temp_c == 28
    assert find_city("Atlantis") is None
