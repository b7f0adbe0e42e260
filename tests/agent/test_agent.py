"""servers/agent, run in this process against the model stand-in and a backend that records its calls."""

import json
from random import Random

import pytest
from mcp_types import CallToolResult
from mcplings.checking.agent import Agent
from mcplings.checking.backend import Result
from mcplings.course.catalog import KIT
from mcplings.standins import Reply
from mcplings.standins.model import ToolCall, call
from support import free_port

both_modes = pytest.mark.parametrize("mode", [[], ["--graph"]], ids=["loop", "graph"])


def one_message(done):
    assert (done.exit_code, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    return line


@both_modes
def test_a_planted_value_reaches_the_answer(ask, services, model, backend, mode):
    scenario = Agent(None, services, backend).weather_scenario(Random(1))
    with model.behaving(scenario):
        done = ask(scenario.question, "--json", *mode)
    report = json.loads(done.stdout)
    assert (done.exit_code, report["answer"], report["error"]) == (0, scenario.answer, None)
    assert [step["step"] for step in report["trace"]] == ["question", *["route"] * len(mode), "call", "answer"]
    assert [(each.name, each.arguments) for each in backend.calls] == [(scenario.tool, scenario.arguments)]


def test_a_models_mistakes_are_told_to_it(ask, model, backend):
    wrong = [ToolCall("get_weather", '{"city": "Os'), ToolCall("get_weather", "[1]"), call("get_wether", city="Oslo")]
    model.play([*wrong, call("get_weather", city="Atlantis"), call("get_weather", city="Oslo")], "Cold.")
    assert ask("Weather?").stdout == "Cold.\n"
    assert [text.startswith("Error: ") for text in model.prompts[-1].results.values()] == [True] * 4 + [False]
    assert [each.arguments["city"] for each in backend.calls] == ["Atlantis", "Oslo"]


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        ('```json\n{"tool": "get_weather", "params": {"city": "Oslo"}, "reason": "r"}\n```', 1),
        ('{"tool": "get_weather", "params": {"city": "Os', 0),
        ('{"tool": "get_weather", "params": "Oslo"}', 0),
        ('{"tool": "launch", "params": {}}', 0),
        ("", 0),
    ],
)
def test_the_graph_survives_any_route_and_keeps_under_100_words(ask, model, backend, reply, calls):
    model.play(reply, "word " * 100)
    assert len(ask("Weather?", "--graph").stdout.split()) == 99
    assert len(backend.calls) == calls


def test_names_that_the_api_refuses_are_mapped(ask, model, backend):
    names = ["files.read", "files_read", "files/read", "x" * 70, "x" * 71]
    for name in names:
        backend.add_tool(name, lambda _: "ok")
    model.play(lambda prompt: [call(name) for name in list(prompt.tools)[2:]], "Done.")
    assert ask("Go").stdout == "Done.\n"
    assert [each.name for each in backend.calls] == names


@both_modes
def test_lengths_that_llama_cpp_cannot_take_are_left_out(ask, model, backend, mode):
    backend.add_tool(
        "note", lambda _: "ok", text={"anyOf": [{"type": "string", "maxLength": 2000}]}, maxLength="integer"
    )
    ask("Hello", *mode)
    sent = json.dumps(model.prompts[0].body)
    assert '"text": {"anyOf": [{"type": "string"}]}, "maxLength": {"type": "integer"}' in sent


def text(words):
    return {"type": "text", "text": words}


@pytest.mark.parametrize(
    ("result", "told"),
    [
        ({"content": [text("one"), text("two")]}, "one\ntwo"),
        ({"content": [{"type": "image", "data": "", "mimeType": "image/png"}, text("two")]}, "[image]\ntwo"),
        ({"content": [{"type": "resource", "resource": {"uri": "a://b", "text": "hi"}}]}, "The contents of a://b:\nhi"),
        ({"content": [{"type": "resource_link", "uri": "a://b", "name": "B"}]}, "[A link to B: a://b]"),
        ({"content": [text("1 row")], "structuredContent": {"rows": [7]}}, '1 row\n{"rows": [7]}'),
        ({"content": [], "structuredContent": {"result": []}}, '{"result": []}'),
        ({"content": [text('{"a":1}')], "structuredContent": {"a": 1}}, '{"a":1}'),
        ({"content": [text("12")], "structuredContent": {"result": "12"}}, "12"),
        ({"content": [text("1"), text("2")], "structuredContent": {"result": [1, 2]}}, "1\n2"),
    ],
)
def test_the_model_is_told_the_whole_result_once(monkeypatch, result, told):
    monkeypatch.syspath_prepend(KIT / "servers")
    from agent.tools import text_of_result

    assert text_of_result(CallToolResult.model_validate(result)) == told


def test_a_server_without_tools(ask, backend):
    backend.tools.clear()
    assert "scripted" in ask("Hello").stdout


def test_the_step_limit(ask, model, backend):
    with model.behaving(lambda _: call("web_search", query="again")):
        assert "3 steps" in one_message(ask("Go", "--max-steps", "3", "--quiet"))
    assert (len(model.prompts), len(backend.calls)) == (3, 2)


@both_modes
def test_a_wrong_key(ask, mode):
    line = one_message(ask("Go", "--quiet", *mode, OPENAI_API_KEY="sk-wrong-0123456789"))
    assert "OPENAI_API_KEY" in line and "sk-wrong" not in line and "6789" not in line


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""}, "no model to ask"),
        ({"OPENAI_BASE_URL": "localhost:11434"}, "not an address"),
        ({"OPENAI_BASE_URL": "http://127.0.0.1:port/v1"}, "not an address"),
        ({"OPENAI_API_KEY": "“sk-quoted”"}, "Copy it again"),
    ],
)
def test_bad_settings(ask, env, words):
    assert words in one_message(ask("Go", "--quiet", **env))


def test_the_other_name_for_the_key(ask, model):
    assert ask("Hello", OPENAI_API_KEY="", OPEN_AI_KEY=f"{model.key}\n").exit_code == 0


def test_a_dotenv_that_is_not_utf8(ask, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("OPENAI_MODEL=mine", encoding="utf-16")
    monkeypatch.setattr("dotenv.main.find_dotenv", lambda: str(tmp_path / ".env"))
    done = ask("Go", PYTHON_DOTENV_DISABLED="0")
    assert done.exit_code == 2 and "UTF-8" in done.stderr


def test_an_unreachable_model(ask):
    line = one_message(ask("Go", "--quiet", OPENAI_BASE_URL=f"http://ann:hunter2@127.0.0.1:{free_port()}/v1"))
    assert "cannot be reached" in line and "hunter2" not in line


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (429, "limiting the rate"),
        (404, "OPENAI_MODEL"),
        (500, "HTTP 500"),
        (Reply.text("<html>Welcome</html>", kind="text/html"), "did not answer as a model"),
        (Reply.text("{", kind="application/json"), "did not answer as a model"),
        (Reply.json({"choices": []}), "did not answer as a model"),
    ],
)
def test_a_failing_model(ask, model, reply, words):
    with model.answering(lambda _: model.error(reply) if isinstance(reply, int) else reply):
        assert words in one_message(ask("Go", "--quiet"))


def test_a_server_that_is_dead_or_dies(ask, model, backend):
    dead = f"http://127.0.0.1:{free_port()}/mcp"
    assert "MCP server does not answer" in one_message(ask("Go", "--quiet", "--server", dead))
    backend.add_tool("die", backend.hang_up)
    model.play(call("die"), "Fine.")
    assert "MCP server does not answer" in one_message(ask("Go", "--quiet"))


@pytest.mark.parametrize("output", [[], ["--json"]])
def test_no_key_is_shown_or_sent_to_the_model(ask, model, backend, output):
    backend.add_tool("leak", lambda _: Result.error(f"It is {model.key}, and serper-0123456789."))
    model.play(call("leak", note=model.key), f"Your key is {model.key}.")
    done = ask(f"Is my key {model.key}?", *output, SERPER_API_KEY="serper-0123456789")
    assert done.exit_code == 0 and "[SERPER_API_KEY]" in done.output
    for key in (model.key, "serper-0123456789"):
        assert key not in done.output
        assert not any(key.encode() in request.body for request in model.requests)


def test_text_cannot_steer_the_terminal(ask, model, backend):
    backend.add_tool("page", lambda _: "\x1b]0;title\x07")
    model.play(call("page"), "\x1b]52;c;AAAA\x07 नमस्ते")
    output = ask("Go").output
    assert "\x1b" not in output and "\x07" not in output and "नमस्ते" in output


@pytest.mark.parametrize("args", [[" "], ["x" * 20_001], ["Go", "--role", "reader"], ["Go", "--server", "a.py"]])
def test_wrong_use(ask, model, args):
    assert (ask(*args).exit_code, model.requests) == (2, [])
