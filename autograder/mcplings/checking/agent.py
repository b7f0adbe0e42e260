"""Grades an agent from outside: by what the model was shown, what reached the servers, and what was printed.

    def test_weather(agent, rng):
        scenario = agent.weather_scenario(rng)      # a question, and a value that only the upstream knows
        with agent.model.behaving(scenario):        # a model that can answer only once it has read that value
            run = agent.ask(scenario.question)      # python FILE QUESTION, with MCP_URL and OPENAI_* set
        run.expect_journey(scenario)                # question -> model -> tool -> model -> stdout

`agent.backend` is the weather/search server at MCP_URL. For more servers, make a Backend for each, and pass
`backends=` and their addresses in `env=`. mcplings.standins.model says how to script a bad model.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message as Headers
from random import Random
from typing import Any
from urllib.parse import quote

from mcplings.checking.advice import READ_THE_ERROR, advice_for
from mcplings.checking.answer import Answer, Finished
from mcplings.checking.backend import Backend, Result, ToolCall
from mcplings.checking.failure import Failure, Observation, joined, tagged
from mcplings.client.protocol import Message, show
from mcplings.standins import Request, Services
from mcplings.standins._places import coined
from mcplings.standins.model import Model, Prompt, Turn, call


@dataclass(frozen=True)
class Scenario:
    """A question that takes one tool call. Called with a Prompt, it is a model that does its part well."""

    question: str
    """It does not give the tool or the arguments away, so only the model can choose them."""
    tool: str
    arguments: Message
    planted: str
    """Only the upstream knows this."""
    answer: str
    """Only the model says this, and only once it has read `planted`."""

    @property
    def route(self) -> Message:
        return {"tool": self.tool, "params": self.arguments, "reason": f"Only {self.tool} can tell."}

    def __call__(self, prompt: Prompt) -> Turn:
        if prompt.holds(self.planted):
            return self.answer
        if prompt.results:
            return "The tool did not tell me."
        # A host may have put its server's name before the tool's.
        offered = next((name for name in prompt.tools if name.endswith(self.tool)), None)
        return call(offered, **self.arguments) if offered else json.dumps(self.route)


MUMBAI = Scenario(
    "What is the weather in Mumbai?", "get_weather", {"city": "Mumbai"}, "Partly cloudy", "Warm and grey."
)
"""For a visible check, whose inputs are fixed."""


@dataclass
class Run(Observation):
    """One run of the agent, and all that the model and the servers saw of it."""

    sent: str
    finished: Finished
    prompts: list[Prompt]
    refusals: list[str]
    calls: list[ToolCall]

    @property
    def stdout(self) -> str:
        return self.finished.stdout

    @property
    def called(self) -> str:
        return f"the server received {', '.join(map(str, self.calls)) or 'no call'}"

    @property
    def summary(self) -> str:
        return self.finished.summary

    def failure(self, expected: str, next_step: str, received: str | None = None) -> Failure:
        """After the API refused a request, or after a crash, that is reported, since it is the cause."""
        failure, crash = super().failure(expected, next_step, received), self.finished.crash
        failure.line = crash.line if crash else None
        if self.refusals:
            refusal, advice = self.refusals[0], "compare your request with the lesson's"
            if "'tools': empty array" in refusal:  # The check knows best why there were none.
                advice = joined("the API takes no empty list of tools", next_step)
            failure.kind, failure.expected = "refusal", "requests that it accepts"
            failure.received = f"the model's API refused a request: {refusal}"
            failure.next_step = advice_for(refusal, "api") or advice
        elif crash:
            failure.kind, failure.received = crash.kind, crash.received
            failure.next_step = next_step if crash.general else crash.next_step
        return failure

    def expect_success(self, next_step: str = READ_THE_ERROR) -> None:
        last_words = "".join(self.finished.stderr.strip().splitlines()[-1:]) or self.stdout
        received = f"exit status {self.finished.status}: {last_words}"
        self.expect(self.finished.status == 0, "a run that ends normally", next_step, received)

    def expect_object(self, *keys: str, next_step: str = READ_THE_ERROR) -> Message:
        """It ended normally, and the last thing on stdout is a JSON object with these keys."""
        self.expect_success(next_step)
        value = _last_json(self.stdout)
        holds = isinstance(value, dict) and all(key in value for key in keys)
        self.expect(holds, f"a JSON object with the keys {', '.join(keys)}, printed last", next_step)
        return dict(value)

    def expect_asked(self, question: str) -> None:
        not_asked = tagged("model_not_asked", "the model was not asked")
        self.expect(
            self.prompts and self.prompts[0].holds(question),
            received=f"the model was shown {show(self.prompts[0].text)}" if self.prompts else not_asked,
            expected="a first request to the model that holds the question",
            next_step='send the question to the model, in a message with the role "user"',
        )

    def expect_journey(self, scenario: Scenario, answer: str | None = None) -> None:
        """The planted value went from the upstream, through the tool and the model, to `answer` (by default, stdout).

        The failure names the first leg that it did not travel."""
        self.expect_asked(scenario.question)
        listed = ", ".join(f"{name}={show(value)}" for name, value in scenario.arguments.items())
        wanted = f"{scenario.tool}({listed})"
        self.expect(
            [(each.name, each.arguments) for each in self.calls] == [(scenario.tool, scenario.arguments)],
            received=self.called,
            expected=f"one call, the one that the model chose: {wanted}",
            next_step="call the tool that the model named, with its arguments as a dict",
        )
        both = f"both the question and the tool's result, with {show(scenario.planted)} in it"
        self.expect(
            any(prompt.holds(scenario.planted) and prompt.holds(scenario.question) for prompt in self.prompts),
            received=f"the model was last shown {show(self.prompts[-1].text)}",
            expected=tagged("result_not_shown", f"a request that holds {both}"),
            next_step="ask the model again after the call; it remembers nothing, so send the question too",
        )
        self.expect_success()
        self.expect(
            scenario.answer in (self.stdout if answer is None else answer),
            received=None if answer is None else f"the answer {show(answer)}",
            expected=f"the model's answer: {show(scenario.answer)}",
            next_step="give the text of the model's last reply as the answer",
        )


class Agent:
    """The answer as a program that takes a question."""

    def __init__(self, answer: Answer, services: Services, backend: Backend) -> None:
        self.model: Model = services.model
        self.backend = backend
        self._answer = answer
        self._services = services

    def ask(
        self,
        *args: str,
        env: Mapping[str, str | None] | None = None,
        backends: Sequence[Backend] = (),
        **launch: Any,
    ) -> Run:
        """Run `python FILE ARGS` to its end. `stdin` and `files` are as for Answer.run."""
        servers = [self.backend, *backends]
        self.model.prompts.clear()
        self.model.refusals.clear()
        for server in servers:
            server.calls.clear()
        sent = " ".join(["python", f"{self._answer.name}.py", *map(show, args)])
        finished = self._answer.run(sent, args=args, env={"MCP_URL": self.backend.url, **(env or {})}, **launch)
        calls = [each for server in servers for each in server.calls]
        return Run(sent, finished, list(self.model.prompts), list(self.model.refusals), calls)

    def weather_scenario(self, rng: Random) -> Scenario:
        place = self._services.wttr.plant(rng)
        question = f"Will I need a coat at the {coined(rng).title()} festival?"
        return Scenario(question, "get_weather", {"city": place.name}, place.country, f"Take a {coined(rng)} coat.")

    def search_scenario(self, rng: Random) -> Scenario:
        query = f"{coined(rng)} winner"
        planted = self._services.serper.plant(rng, query)["organic"][0]["title"]
        question = f"Did my friend {coined(rng).title()} do well?"
        return Scenario(question, "web_search", {"query": query}, planted, f"Yes, and won the {coined(rng)} cup.")


def add_weather_and_search(backend: Backend, services: Services) -> None:
    """Give a backend the course's two tools. They ask the stand-ins, so what is planted or failing there shows."""

    def get_weather(arguments: Message) -> Message:
        target = f"/{quote(arguments['city'], safe='')}?format=j2"
        reply = services.wttr.handle(Request("GET", target, Headers(), b""))
        if reply.status != 200:
            return Result.error(f"No weather for {arguments['city']}. Check the spelling, or try again later.")
        report = json.loads(reply.body)
        now, area = report["current_condition"][0], report["nearest_area"][0]
        return {
            "location": f"{area['areaName'][0]['value']}, {area['country'][0]['value']}",
            "temperature": f"{now['temp_C']}°C / {now['temp_F']}°F",
            "condition": now["weatherDesc"][0]["value"],
            "humidity": f"{now['humidity']}%",
            "wind": f"{now['windspeedKmph']} km/h",
            "feels_like": f"{now['FeelsLikeC']}°C",
        }

    def web_search(arguments: Message) -> Message:
        headers, body = Headers(), json.dumps({"q": arguments["query"], "num": 5}).encode()
        headers["X-API-KEY"] = services.serper.key
        reply = services.serper.handle(Request("POST", "/search", headers, body))
        if reply.status != 200:
            return Result.error(f"The search failed with HTTP {reply.status}.")
        page = json.loads(reply.body)
        return {
            "query": arguments["query"],
            "results": [{key: hit.get(key, "") for key in ("title", "link", "snippet")} for hit in page["organic"]],
            "knowledge_graph": page.get("knowledgeGraph", {}).get("description"),
        }

    backend.add_tool("get_weather", get_weather, "Get the current weather in a city.", city="string")
    backend.add_tool("web_search", web_search, "Search the web, and get the top five results.", query="string")


def _last_json(text: str) -> Any:
    """Lines that the learner printed while debugging may come before it."""
    text = text.strip()
    starts = [line.end() - 1 for line in re.finditer(r"^[ \t]*[{\[]", text, re.MULTILINE)]
    for start in reversed(starts):
        with suppress(ValueError, RecursionError):
            return json.loads(text[start:])
    return None
