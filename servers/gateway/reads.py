"""Take resources and prompts through the guardrails that apply to them.

On the way back each has the shape of a tool result, so that the same code redacts and cuts all three.
"""

import json
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import mcp_types as T
from mcp import Client, MCPError

from gateway.backends import Backend, NotSent
from gateway.call import Call, Caller, Refusal
from gateway.guardrails import domains, normalize, paths, timeouts, truncation, uris, validation, visibility
from gateway.guardrails.normalize import Result
from gateway.pipeline import Gateway
from gateway.policy import PromptRule, ResourceRule, Rule

log = logging.getLogger("gateway")
Item = TypeVar("Item", T.Resource, T.ResourceTemplate, T.Prompt)


class Reads:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway, self.policy, self.catalog = gateway, gateway.policy, gateway.catalog

    async def list_resources(self, caller: Caller) -> list[T.Resource]:
        offered = await self.offered(self.catalog.visible(caller).resources.values(), Backend.resources)
        return [self.shown(each) for backend, each in offered if self.may_read(caller, backend, each.uri)]

    async def list_templates(self, caller: Caller) -> list[T.ResourceTemplate]:
        rules = self.catalog.visible(caller).resources.values()
        allowed = {(rule.backend, rule.uri) for rule in rules}
        offered = await self.offered(rules, Backend.templates)
        return [self.shown(each) for backend, each in offered if (backend, each.uri_template) in allowed]

    async def list_prompts(self, caller: Caller) -> list[T.Prompt]:
        rules, listed = self.catalog.visible(caller).prompts, []
        offered = await self.offered(rules.values(), Backend.prompts)
        for name, rule in rules.items():
            with suppress(Refusal):
                prompt = fitting(name, rule, [each for backend, each in offered if backend == rule.backend])
                listed.append(self.shown(prompt.model_copy(update={"name": name})))
        return listed

    async def offered(
        self, rules: Iterable[Rule], ask: Callable[[Backend], Awaitable[list[Item]]]
    ) -> list[tuple[str, Item]]:
        """What these rules' backends list now. One that is down or slow is left out."""
        found: dict[str, list[Item]] = {rule.backend: [] for rule in rules}

        async def fill(name: str) -> None:
            with suppress(Refusal):
                found[name] = await ask(self.catalog.backends[name])

        with anyio.move_on_after(self.policy.limits.list_seconds):
            async with anyio.create_task_group() as tasks:
                for name in found:
                    tasks.start_soon(fill, name)
        return [(name, item) for name, items in found.items() for item in items]

    def shown(self, item: Item) -> Item:
        clean = self.gateway.redactor.json(item.model_dump(mode="json", by_alias=True, exclude_none=True))
        return item.model_validate(truncation.cut_strings(clean, self.policy.limits.text_chars))

    def may_read(self, caller: Caller, backend: str, uri: str) -> bool:
        with suppress(Refusal, ValueError):
            return self.restrict_uri(Call("", {}, caller=caller), uri)[0].backend == backend
        return False

    def restrict_uri(self, call: Call, uri: str) -> tuple[ResourceRule, str]:
        """The URI's rule, and the URI that the backend gets."""
        visible = self.catalog.visible(call.caller)
        call.tool, values = visibility.find_resource(uri, self.policy, visible)
        rule = visible.resources[call.tool]
        call.note("visibility")
        validation.check_no_token(values, call.caller)
        for name in rule.paths.keys() & values.keys():
            values[name] = uris.checked_path(values[name], self.policy.folders[rule.paths[name]])
            call.note("paths", detail=name)
        self.restrict_urls(call, rule, values)
        uri = uris.expand(rule.uri, values, rule.urls) if "{" in rule.uri else rule.uri
        if rule.folder:
            uri = uris.checked_file(uri, self.policy.folders[rule.folder])
            call.note("paths", detail="the URI")
        if rule.sites:
            domains.check(uri, self.policy.sites[rule.sites])
            call.note("domains", detail="the URI")
        # Spelt plainly, or with its links followed, it may be what another rule covers.
        if visibility.find_resource(uri, self.policy, visible)[0] != call.tool:
            raise Refusal("visibility", f"This is another spelling of {uri}. Ask for that.")
        return rule, uri

    def restrict_urls(self, call: Call, rule: Rule, values: dict[str, str]) -> None:
        for name in rule.urls.keys() & values.keys():
            domains.check(values[name], self.policy.sites[rule.urls[name]])
            call.note("domains", detail=name)

    async def read_resource(self, call: Call) -> Result:
        asked = call.arguments["uri"]
        rule, uri = self.restrict_uri(call, asked)
        call.arguments = {"uri": uri}

        async def read(client: Client) -> Result:
            answer = self.on_the_wire(await client.read_resource(uri))
            blocks: list[dict[str, Any]] = []
            for part in answer["contents"]:
                if part["uri"] == uri or len(answer["contents"]) == 1:
                    blocks.append({"type": "resource", "resource": part | {"uri": asked}})
                elif self.may_read(call.caller, rule.backend, part["uri"]):  # A folder may answer with its files.
                    blocks.append({"type": "resource", "resource": part})
                else:
                    blocks.append({"type": "text", "text": "A part is left out, since the policy does not allow it."})
            return {"content": blocks, "_meta": answer.get("_meta", {})}

        return await self.run(call, rule, read)

    async def get_prompt(self, call: Call) -> Result:
        rule = visibility.find(call.tool, self.catalog.visible(call.caller).prompts, "prompt")
        backend = self.catalog.backends[rule.backend]
        with backend.answering(await backend.connected(), self.policy.seconds(rule)):
            prompt = fitting(call.tool, rule, await backend.prompts())
        call.note("visibility")
        validation.check_prompt(call.arguments, prompt)
        call.note("validation")
        for name in rule.paths.keys() & call.arguments.keys():
            call.arguments[name] = str(paths.resolve(call.arguments[name], self.policy.folders[rule.paths[name]]))
            call.note("paths", detail=name)
        self.restrict_urls(call, rule, call.arguments)

        async def get(client: Client) -> Result:
            answer = self.on_the_wire(await client.get_prompt(prompt.name, call.arguments))
            return {
                "content": [message["content"] | {"role": message["role"]} for message in answer["messages"]],
                "structuredContent": {"description": answer.get("description")},
                "_meta": answer.get("_meta", {}),
            }

        return await self.run(call, rule, get)

    def on_the_wire(self, answer: T.Result) -> Result:
        wire = answer.model_dump_json(by_alias=True, exclude_none=True).encode()
        normalize.check_size(len(wire), self.policy.limits.result_bytes, "The backend answered")
        result: Result = json.loads(wire)
        return result

    async def run(self, call: Call, rule: Rule, request: Callable[[Client], Awaitable[Result]]) -> Result:
        backend = self.catalog.backends[rule.backend]
        connection = await backend.connected()
        self.gateway.audit(call, "started")
        call.started, start = True, time.perf_counter()
        try:
            with timeouts.deadline(self.policy.seconds(rule), lambda: backend.stop_work(connection), call.kind):
                result = await backend.send(connection, request)
        except NotSent:
            call.started = False
            raise
        except MCPError as error:
            result = {"content": [{"type": "text", "text": error.message}], "isError": True, "code": error.code}
        except Refusal as refusal:
            if refusal.guardrail != "normalize":
                raise
            return self.gateway.refuse(call, refusal)  # It was answered, so its outcome is known.
        call.note("timeout", detail=f"{(time.perf_counter() - start) * 1000:.0f} ms")
        return self.gateway.normalize(call, result)


def fitting(name: str, rule: PromptRule, offered: list[T.Prompt]) -> T.Prompt:
    """The rule's prompt. A limit on a misspelt argument would limit nothing, so such a prompt is withheld."""
    problem = f"the backend {rule.backend!r} has no prompt {rule.name or name!r}"
    for prompt in offered:
        if prompt.name == (rule.name or name):
            if not (unknown := {*rule.paths, *rule.urls} - {argument.name for argument in prompt.arguments or ()}):
                return prompt
            problem = f"{min(unknown)} is not one of the prompt's arguments"
    log.error("prompts.%s: %s", name, problem)
    raise Refusal("visibility", f"The policy does not fit this prompt. prompts.{name}: {problem}")
