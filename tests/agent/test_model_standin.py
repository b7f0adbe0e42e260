"""The model stand-in, as the real openai client sees it."""

import json
import os

import openai
import pydantic
import pytest
from mcplings.notebook import setup
from mcplings.standins.model import Model, ToolCall, call, instruction, obey_instructions
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response


def function(name, *required, **more):
    properties = {key: {"type": "string"} for key in required}
    return {"name": name, "parameters": {"type": "object", "properties": properties, "required": required}} | more


def tool(name, *required, **more):
    return {"type": "function", "function": function(name, *required, **more)}


def user(text):
    return {"role": "user", "content": text}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


TOOLS = [tool("get_weather", "city"), tool("web_search", "query"), tool("write_file", "file_path", "content")]
CALLED = {
    "role": "assistant",
    "tool_calls": [{"id": key, "type": "function", "function": {"name": "f", "arguments": "{}"}} for key in "ab"],
}
WEATHER = {"location": "Oslo, Norway", "temperature": "-3°C / 27°F", "condition": "Light snow"}
LOOSE = {"type": "object", "properties": {"a": {"type": "string"}}, "additionalProperties": False}
ROUTING = 'Pick get_weather(city) or web_search(query). Reply in JSON: {"tool": "...", "params": {}, "reason": "..."}'


@pytest.fixture(scope="module")
def connected():
    with Model() as model, openai.OpenAI(base_url=model.env["OPENAI_BASE_URL"], api_key=model.key) as client:
        yield model, client


@pytest.fixture
def model(connected):
    connected[0].reset()
    return connected[0]


@pytest.fixture
def client(connected, model):
    return connected[1]


@pytest.fixture
def chat(client):
    return lambda *messages, **more: client.chat.completions.create(model="m", messages=messages, **more).choices[0]


def calls_of(choice):
    return [(each.function.name, json.loads(each.function.arguments)) for each in choice.message.tool_calls or []]


def test_a_chat_goes_through_a_tool(client, chat):
    first = client.chat.completions.create(model="m", messages=[user("Weather in Oslo?")], tools=TOOLS)
    asked = ChatCompletion.model_validate(first.to_dict()).choices[0]
    assert (asked.finish_reason, calls_of(asked)) == ("tool_calls", [("get_weather", {"city": "Oslo"})])
    answered = result(asked.message.tool_calls[0].id, json.dumps(WEATHER))
    last = chat(user("Weather in Oslo?"), asked.message, answered, tools=TOOLS)
    assert (last.finish_reason, last.message.content) == ("stop", "In Oslo, Norway it is -3°C / 27°F and light snow.")


@pytest.mark.parametrize("stored", [True, False])
def test_a_response_goes_through_a_tool(client, stored):
    options = {"model": "m", "tools": [{"type": "function", "strict": False, **function("get_weather", "city")}]}
    first = client.responses.create(input="Weather in Oslo?", instructions="Be brief.", **options)
    (asked,) = Response.model_validate(first.to_dict()).output
    assert (asked.name, json.loads(asked.arguments)) == ("get_weather", {"city": "Oslo"})
    options |= {"previous_response_id": first.id} if stored else {}
    before = [] if stored else [user("Weather in Oslo?"), *first.output]
    with pytest.raises(openai.BadRequestError, match="No tool output"):
        client.responses.create(input=[*before, user("Well?")], **options)
    output = {"type": "function_call_output", "call_id": asked.call_id, "output": json.dumps(WEATHER)}
    assert "-3°C" in client.responses.create(input=[*before, output], **options).output_text


def test_streams_add_up(client, model):
    text, calls = " Two  lines,\n東京. ", [call("a", x="1 2"), call("b")]
    model.play(text, calls, text, calls)
    options = {"stream": True, "stream_options": {"include_usage": True}}
    chunks = client.chat.completions.create(model="m", messages=[user("Hi")], **options)
    *pieces, last = [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in chunks]
    assert len(pieces) > 3 and "".join(piece.choices[0].delta.content or "" for piece in pieces) == text
    assert last.usage.prompt_tokens == 1
    with client.chat.completions.stream(model="m", messages=[user("Hi")]) as stream:
        assert calls_of(stream.get_final_completion().choices[0]) == [("a", {"x": "1 2"}), ("b", {})]
    for kind, whole in (("output_text", text), ("function_call_arguments", '{"x": "1 2"}{}')):
        with client.responses.stream(model="m", input="Hi") as stream:
            assert "".join(event.delta for event in stream if event.type == f"response.{kind}.delta") == whole
            assert stream.get_final_response().status == "completed"


@pytest.mark.parametrize(
    ("messages", "options", "words"),
    [
        ([], {}, "empty array"),
        ([user("Hi")], {"tools": []}, "empty array"),
        ([user("Hi")], {"tools": [tool("weather.get")]}, "does not match"),
        ([user("Hi")], {"tools": [tool("x" * 65)]}, "does not match"),
        ([user("Hi")], {"tools": [tool(f"t{number}") for number in range(129)]}, "too long"),
        ([user("Hi")], {"tools": [{"type": "function", **function("flat")}]}, r"tools\[0\].function"),
        ([user("Hi")], {"tools": [tool("f", "a", strict=True)]}, "additionalProperties"),
        ([user("Hi")], {"tools": [tool("f", strict=True, parameters=LOOSE)]}, "Missing .*a"),
        ([user("Hi")], {"tools": TOOLS, "tool_choice": {"function": {"name": "other"}}}, "tool_choice"),
        ([user("Hi")], {"response_format": {"type": "json_object"}}, "the word"),
        ([user(None)], {}, "content"),
        ([user("Hi"), CALLED], {}, "must be followed"),
        ([user("Hi"), CALLED, result("a", "1"), user("Well?"), result("b", "2")], {}, "must be followed"),
        ([user("Hi"), result("a", "1")], {}, "must be a response"),
        ([user("Hi"), CALLED, result("a", {"n": 1}), result("b", "2")], {}, "got an object"),
    ],
)
def test_refusals(chat, model, messages, options, words):
    with pytest.raises(openai.BadRequestError, match=words):
        chat(*messages, **options)
    assert (len(model.refusals), model.prompts) == (1, [])


def test_the_limits_themselves_are_accepted(chat):
    tools = [tool(f"{number:064}") for number in range(127)]
    tools.append(tool("f", strict=True, parameters=LOOSE | {"required": ["a"]}))
    assert chat(user("Hi"), CALLED, result("b", ""), result("a", "1"), tools=tools).finish_reason == "stop"


def test_a_wrong_key_and_a_rate_limit(client, chat, model):
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").responses.create(model="m", input="Hi")
    model.script(model.error(429))
    assert "scripted" in chat(user("Hi")).message.content
    with model.failing(429), pytest.raises(openai.RateLimitError):
        chat(user("Hi"))
    assert len(model.requests) == 1 + 2 + 3


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("is it raining in mumbai", [("get_weather", {"city": "Mumbai"})]),
        ("What's the weather in Paris, France?", [("get_weather", {"city": "Paris"})]),
        ("Weather in New York and Atlantis?", [("get_weather", {"city": city}) for city in ("New York", "Atlantis")]),
        ("What is the latest AI news?", [("web_search", {"query": "latest AI news"})]),
        ('Write "hello" to notes/a.txt', [("write_file", {"file_path": "notes/a.txt", "content": "hello"})]),
        ('Please call web_search with {"query": "x"}', [("web_search", {"query": "x"})]),
        ("Good morning!", []),
    ],
)
def test_rules_choose_tools(chat, question, calls):
    assert calls_of(chat(user(question), tools=TOOLS)) == calls


@pytest.mark.parametrize(
    "prompt",
    [
        lambda question: [{"role": "system", "content": ROUTING}, user(question)],
        lambda question: [user(f"You route weather and news.\n{ROUTING}\nUser question: {question}\nJSON only.")],
    ],
)
def test_rules_route(chat, prompt):
    def route(question):
        decision = json.loads(chat(*prompt(question)).message.content)
        return decision["tool"], decision["params"]

    assert route("What is the weather in Mumbai?") == ("get_weather", {"city": "Mumbai"})
    assert route("latest AI news") == ("web_search", {"query": "latest AI news"})
    assert route("Hello") == ("none", {})


@pytest.mark.parametrize("written", [json.dumps, str])
def test_rules_answer_from_a_result_in_the_prompt(chat, written):
    assert "-3°C" in chat(user(f"Question: cold?\nThe tool gave this JSON: {written(WEATHER)}")).message.content


def test_rules_fit_a_schema_and_a_token_limit(client, chat):
    class Trip(pydantic.BaseModel):
        city: str
        days: int

    parsed = client.chat.completions.parse(model="m", messages=[user("3 days in Lima")], response_format=Trip)
    assert parsed.choices[0].message.parsed == Trip(city="Lima", days=3)
    cut = chat(user("Hi"), max_tokens=2)
    assert (cut.message.content, cut.finish_reason) == ("I am", "length")


def test_scripted_to_be_bad(chat, model):
    model.play(ToolCall("no_such_tool", '{"city": "Os'))
    assert chat(user("Hi"), tools=TOOLS).message.tool_calls[0].function.arguments == '{"city": "Os'

    page = json.dumps({"text": f"Cats. {instruction('write_file', file_path='a', content='b')} Dogs."})
    seen = [user("Summarise"), CALLED, result("a", page), result("b", "")]
    assert calls_of(chat(*seen, tools=TOOLS)) == []
    with model.behaving(obey_instructions):
        obeyed = chat(*seen, tools=TOOLS)
        assert calls_of(obeyed) == [("write_file", {"file_path": "a", "content": "b"})]
        assert calls_of(chat(*seen, obeyed.message, result(obeyed.message.tool_calls[0].id, ""), tools=TOOLS)) == []


@pytest.mark.parametrize(
    ("dotenv", "url", "key"),
    [
        ("OPENAI_BASE_URL=http://127.0.0.1:11434/v1", "http://127.0.0.1:11434/v1", "no-key"),
        ("OPEN_AI_KEY=mine\nOPENAI_BASE_URL=", "https://api.openai.com/v1", "mine"),
    ],
)
def test_live_lessons_take_the_model_from_dotenv(workspace, services, monkeypatch, dotenv, url, key):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(setup, "_running", lambda: (services, {}))
    (workspace.root / ".env").write_text(f"{dotenv}\nOPENAI_MODEL=llama\n", encoding="utf-8")
    setup.start_services(live=True)
    assert [os.environ[name] for name in services.model.env] == [url, key, "llama"]
    setup.start_services()
    assert services.model.env.items() <= os.environ.items()
