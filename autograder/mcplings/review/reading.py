"""Reading resources and templates, and getting prompts. By the protocol, none of these changes anything."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import mcp_types
from mcp.shared.uri_template import InvalidUriTemplate, UriTemplate

from mcplings.client.protocol import Message, as_object, as_objects, show
from mcplings.client.result import CallResult
from mcplings.review.probes import FORMATS, MADE_UP, MAX_QUOTED
from mcplings.review.quotes import quote_finding
from mcplings.review.replies import TRANSIENT, shape_findings, stack_in
from mcplings.review.report import found
from mcplings.review.visit import Unanswered, Visit

MAX_READ = 20
MAX_BYTES = 1_000_000
GUESSES = (MADE_UP, "1", FORMATS["date"])
"""These arguments have no schema, so we try a word, a number and a date."""
# What FastMCP, the Python SDK and JavaScript say of an exception that nobody caught.
ESCAPED = re.compile(
    r"Error (?:reading (?:resource|file|directory)|rendering prompt|creating resource)|Internal (?:server )?error$"
    r"|Cannot read propert|.{1,80} is not (?:a function|defined)$"
)
ON_THE_WEB = re.compile(r"(?i)https?:")

Send = Callable[[dict[str, str]], CallResult]


def read_all(visit: Visit, resources: list[Message], templates: list[Message], prompts: list[Message]) -> None:
    # A host fetches a web address itself, and a large file would tell us no more than a small one.
    small = [each for each in resources if not (isinstance(size := each.get("size"), int) and size > MAX_BYTES)]
    for kind, total, entries, key, read in [
        ("resources", len(resources), small, "uri", _resource),
        ("templates", len(templates), templates, "uriTemplate", _template),
        ("prompts", len(prompts), prompts, "name", _prompt),
    ]:
        named = [each for each in entries if isinstance(each.get(key), str) and not ON_THE_WEB.match(each[key])]
        count = 0
        for entry in named[:MAX_READ]:
            if visit.obstacle():
                break
            count += 1
            visit.report.read.append(entry[key])
            with suppress(Unanswered):
                read(visit, entry[key], entry)
        if count < total:
            visit.report.note(f"Only {count} of {total:,} {kind} were tried.")


def _resource(visit: Visit, uri: str, entry: Message) -> None:
    _judge_alone(visit, "resource-fails", uri, _request(visit, "resources/read", {"uri": uri}, uri))


def _template(visit: Visit, name: str, entry: Message) -> None:
    try:
        template = UriTemplate.parse(name)
    except InvalidUriTemplate:
        visit.report.note(f"The template {name} is not one that the Python SDK can expand.")
        return

    def send(values: dict[str, str]) -> CallResult:
        return _request(visit, "resources/read", {"uri": template.expand(values)}, name)

    needed = [each for each in template.variable_names if each not in template.query_variable_names]
    # FastMCP reports a value that fails its type hint as a crash, so a guess counts only if every guess does.
    _try_values(visit, "resource-fails", {"type": "ref/resource", "uri": name}, name, needed, send, all)
    _try_quotes(visit, name, needed, template.variable_names, send)


def _prompt(visit: Visit, name: str, entry: Message) -> None:
    def send(values: dict[str, str]) -> CallResult:
        return _request(visit, "prompts/get", {"name": name, "arguments": values}, name)

    arguments = as_objects(entry.get("arguments"))
    needed = [str(each.get("name")) for each in arguments if each.get("required")]
    _try_values(visit, "prompt-fails", {"type": "ref/prompt", "name": name}, name, needed, send, any)
    _try_quotes(visit, name, needed, [str(each.get("name")) for each in arguments], send)


def _try_values(
    visit: Visit, rule: str, ref: Message, name: str, needed: list[str], send: Send, enough: Callable[..., bool]
) -> None:
    """`enough` says how many of the guesses must crash, if none of them works."""
    if not needed:
        _judge_alone(visit, rule, name, send({}))
        return
    if len(needed) == 1 and (value := _suggestion(visit, ref, name, needed[0])):
        results, what = [send({needed[0]: value})], "a value that the server itself suggests"
    else:
        results, what = [], "made-up values, and no value that was tried works"
        for guess in GUESSES:
            results.append(send(dict.fromkeys(needed, guess)))
            if "result" in results[-1].reply:
                return
    if enough(map(_crashed, results)):
        first = next(filter(_crashed, results))
        message = f"An exception escapes {name} on {what}."
        visit.report.add(found(rule, message, first.summary, sent=first.sent, tool=name, mild=True))
    elif "result" not in results[0].reply:
        visit.report.note(f"Only refusals were seen from {name}.")


def _judge_alone(visit: Visit, rule: str, name: str, result: CallResult) -> None:
    """Of a request that has nothing for us to get wrong."""
    if "result" in result.reply:
        return
    sure, code = _crashed(result), as_object(result.reply.get("error")).get("code")
    if sure or code == mcp_types.INTERNAL_ERROR and not TRANSIENT.search(result.summary):
        message = f"{name} is listed, but asking for it fails."
        visit.report.add(found(rule, message, result.summary, sent=result.sent, tool=name, mild=not sure))
    else:  # Such as "there is no diary yet", with the code for that.
        visit.report.note(f"Only refusals were seen from {name}.")


def _try_quotes(visit: Visit, name: str, needed: list[str], parameters: list[str], send: Send) -> None:
    def send_with(parameter: str, text: str) -> CallResult:
        return send(dict.fromkeys(needed, "1") | {parameter: text})

    for parameter in parameters[:MAX_QUOTED]:
        if finding := quote_finding(partial(send_with, parameter), name, parameter):
            visit.report.add(finding)


def _suggestion(visit: Visit, ref: Message, name: str, argument: str) -> str | None:
    if "completions" not in visit.link.capabilities:
        return None
    params = {"ref": ref, "argument": {"name": argument, "value": ""}}
    reply = visit.ask("completion/complete", params, f"completion/complete for {name}", name)
    match as_object(as_object(reply.get("result")).get("completion")).get("values"):
        case [str() as value, *_] if "://" not in value:
            return value
    return None


def _request(visit: Visit, method: str, params: Message, name: str) -> CallResult:
    sent = f"{method} {params.get('uri') or name + ' ' + show(params['arguments'])}"
    result = CallResult(sent, visit.ask(method, params, sent, name))
    if "result" not in result.reply:
        if stack := stack_in(result.reply):
            visit.report.add(
                found("leaked-traceback", f"{name} shows its files and its code.", stack, sent=sent, tool=name)
            )
    elif result.result.get("resultType", "complete") == "complete":
        kind = mcp_types.ReadResourceResult if method == "resources/read" else mcp_types.GetPromptResult
        visit.report.add(*shape_findings(kind, sent, result.reply["result"], name))
    return result


def _crashed(result: CallResult) -> bool:
    error = as_object(result.reply.get("error"))
    if error.get("code") in (mcp_types.INVALID_PARAMS, -32002):  # The second is the legacy "resource not found".
        return False
    return error.get("code") == mcp_types.METHOD_NOT_FOUND or bool(ESCAPED.match(str(error.get("message"))))
