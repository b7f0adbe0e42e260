"""The finished agent against what OpenAI, Ollama and llama.cpp refuse, and what they put in a reply."""

import json
import re

import openai
import pytest
from mcplings.course.catalog import KIT
from mcplings.standins import Reply
from mcplings.standins.model import call, default_model

OSLO = '{"city": "Oslo"}'
WRITTEN = '{"name": "get_weather", "arguments": {"city": "Oslo"}}'


def says(finish="stop", **message):
    return Reply.json({"choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish}]})


def fails(status, message="", **error):
    return Reply.json({"error": {"message": message, **error}}, status, {"x-should-retry": "false"})


def asks(arguments=OSLO, **fields):
    return {"function": {"name": "get_weather", "arguments": arguments}, **fields}


@pytest.fixture
def run(ask, model):
    """The JSON report of a run in which the model's first replies are these."""

    def run(*replies, args=(), **env):
        model.script(*replies)
        return json.loads(ask("Weather in Oslo?", "--json", *args, **env).stdout)

    return run


@pytest.mark.parametrize("args", [[], ["--graph"]])
def test_a_key_is_enough(run, model, args):
    assert "-3°C" in run(args=[*args, "--max-tokens=500"], OPENAI_MODEL="")["answer"]
    assert {prompt.body["model"] for prompt in model.prompts} == {default_model()}
    assert [prompt.max_tokens for prompt in model.prompts] == [500, 500]


def test_the_course_offers_tools_only_as_the_default_model_takes_them():
    sources = [
        path.read_text("utf-8") for name in ("*/lesson.md", "*/*/answer.py") for path in (KIT / "course").glob(name)
    ]
    requests = re.findall(r"completions\.create\((.*?)\)(?!,)", "".join(sources), re.DOTALL)
    with_tools = [request for request in requests if re.search(r"tools=|\*\*", request)]
    assert with_tools and [request for request in with_tools if 'reasoning_effort="none"' not in request] == []


def test_a_model_that_objects_to_reasoning_with_tools_is_refused_once(run, model):
    assert "-3°C" in run(OPENAI_MODEL="gpt-6-sol")["answer"]
    assert len(model.refusals) == 1


def test_a_model_that_always_reasons_is_pointed_to_the_graph_which_works(run):
    assert "--graph" in run(OPENAI_MODEL="gpt-6-astra")["error"]
    assert "-3°C" in run(args=["--graph"], OPENAI_MODEL="gpt-6-astra")["answer"]


def test_a_local_model_gets_the_limit_that_ollama_reads_and_keeps_its_reasoning(run, model):
    run(args=["--max-tokens=500"], OPENAI_MODEL="qwen3")
    assert model.prompts[0].body.keys() == {"model", "messages", "tools", "max_tokens"}


def test_a_retired_model_is_explained(run):
    error = run(OPENAI_MODEL="gpt-4.1-mini")["error"]
    assert "has retired" in error and default_model() in error


@pytest.mark.parametrize(
    ("options", "param"),
    [
        ({"tools": [{"type": "function", "function": {"name": "f"}}]}, "reasoning_effort"),
        ({"reasoning_effort": "minimal"}, "reasoning_effort"),
        ({"max_tokens": 9}, "max_tokens"),
        ({"temperature": 0}, "temperature"),
    ],
)
def test_the_stand_in_refuses_what_the_default_model_does(model, options, param):
    llm = openai.OpenAI(base_url=f"{model.url}/v1", api_key=model.key)
    with llm, pytest.raises(openai.BadRequestError) as refusal:
        llm.chat.completions.create(model=default_model(), messages=[{"role": "user", "content": "Hi"}], **options)
    assert refusal.value.param == param


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (says("length", content="It is 2"), "cut off"),
        (says("length", content="", reasoning="Hm"), "cut off"),
        (says("length", tool_calls=[asks('{"city": "Os"}', id="a")]), "cut off"),
        (says("content_filter", content="It is 2"), "content filter"),
        (says(content=None, reasoning_content="Hm"), "empty"),
        (says(content="<think>Hm"), "empty"),
        (says(content="<tool_call>\n<function=get_weather>"), "cannot be read"),
        (fails(429, type="insufficient_quota", code="credit_balance_exhausted"), "no credit"),
        (fails(429, code="insufficient_quota"), "no credit"),
        (
            Reply.json(json.loads(says(content="Cold.").body) | {"timings": {}, "usage": {"prompt_tokens": 9}}),
            "template",
        ),
        (fails(402), "no credit"),
        (fails(429, type="insufficient_quota", code="project_spend_limit_exceeded"), "spending limit"),
        (fails(429, code="organization_usage_limit_exceeded"), "spending limit"),
        (fails(403, code="unsupported_country_region_territory"), "country or region"),
        (fails(403, "Project has no access", code="model_not_found"), "Project has no access"),
        (fails(400, "library/gemma:2b does not support tools"), "--graph"),
        (fails(400, type="exceed_context_size_error", code=400), "too long"),
        (fails(503, "Loading\nmodel"), "Loading model"),
        (Reply.json({"error": "out of memory"}, 400), "out of memory"),
        (fails(200, "Provider is down"), "Provider is down"),
    ],
)
def test_what_is_no_answer_names_its_cause(run, backend, reply, words):
    report = run(reply)
    assert (report["answer"], backend.calls) == (None, [])
    assert words in report["error"] and "OPENAI_API_KEY" not in report["error"]


def test_the_graph_takes_no_half_answer_either(run):
    assert "cut off" in run(says(content="{}"), says("length", content="It is 2"), args=["--graph"])["error"]


def test_braces_in_the_reasoning_do_not_spoil_a_route(run, backend):
    route = '<think>Not {"tool": "none"}.</think>{"tool": "get_weather", "params": {"city": "Oslo"}}'
    assert "-3°C" in run(says(content=route), args=["--graph"])["answer"]


def test_braces_in_the_words_around_a_route_do_not_spoil_it(run, backend):
    route = 'For {city}: {"tool": "get_weather", "params": {"city": "Oslo"}} It needs no {query}.'
    assert "-3°C" in run(says(content=route), args=["--graph"])["answer"]


@pytest.fixture
def read(monkeypatch, ask):
    from agent.replies import read_reply

    return lambda **message: read_reply(message, ["get_weather"], ["old"])


@pytest.mark.parametrize(
    "content",
    [
        "<think>\nHm.\n</think>\n\nCold.",
        "\n<think></think><think>Hm.</think>Cold.",
        "Hm.\n</think>\n\nCold.",
        "Hm.</think>Cold.",
        "[THINK]Hm.[/THINK]Cold.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Cold.",
        [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Cold."}],
    ],
)
def test_reasoning_is_no_part_of_the_answer(read, content):
    assert read(content=content).text == "Cold."


@pytest.mark.parametrize(
    "content",
    [
        "Qwen writes <think>this</think> first.",
        "It ends with `</think>`, or </think> alone.",
        f"The page said <tool_call>{WRITTEN}</tool_call>",
        '{"name": "Ann", "arguments": []}',
        '{"name": "get_weather"}',
        f"Like this:\n```\n<tool_call>{WRITTEN}</tool_call>\n```",
        "[]",
    ],
)
def test_an_answer_that_only_looks_like_reasoning_or_a_call_is_kept(read, content):
    reply = read(content=content)
    assert (reply.text, reply.calls) == (content, [])


@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": [asks(id="old")]},
        {"tool_calls": [asks(json.dumps(OSLO), id=7)]},
        {"tool_calls": [], "function_call": asks()["function"]},
        {"content": f"<think>Hm.</think><tool_call>\n{WRITTEN}\n</tool_call>"},
        {"content": f"```json\n{WRITTEN.replace('arguments', 'parameters')}\n```"},
        {"content": f"<tool_call>[\n{WRITTEN}\n]</tool_call>"},
        {"content": f"[TOOL_CALLS][{WRITTEN}]"},
        {"content": f"Let me look.\n<tool_call>{WRITTEN}</tool_call>"},
    ],
)
def test_a_call_in_any_form_is_read(read, message):
    (found,) = read(**message).calls
    assert (found.name, found.arguments, len(found.id)) == ("get_weather", OSLO, 9)


def test_a_local_models_calls_go_back_in_a_form_that_any_service_takes(run, model, backend):
    calls = [asks({"city": "Oslo"}), asks(id=""), asks(id="a"), asks(id="a"), asks('{"ci', id="b"), asks(None)]
    model.play(call("get_weather", city="Lima"), "Cold.")
    assert run(says(content="Let me see.", reasoning="Hm.", tool_calls=calls))["answer"] == "Cold."
    assert [each.arguments.get("city") for each in backend.calls][:4] == ["Oslo"] * 4
    sent = model.prompts[-1].body["messages"][2]
    assert (sent["content"], sent["reasoning"], len(model.prompts[-1].results)) == ("", "Hm.", 7)
    assert [each["function"]["arguments"] for each in sent["tool_calls"]] == [OSLO] * 4 + ["{}"] * 2
