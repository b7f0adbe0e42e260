"""The checks that students get."""

import base64
import json
from contextlib import suppress
from urllib.parse import quote, unquote

import pytest
from mcplings.checking import Call, advice_for, as_object, as_objects, check, common, show, variant_of

V = variant_of(__file__)
PREFIX = f"{V.scheme}://{V.things}/"
REFUSE = 'raise MCPError(-32602, "…") when a name has no public revision'


class Exchange(Call):
    """A read or a prompt. Neither has isError, so each fails with a JSON-RPC error."""

    @property
    def summary(self):
        if "result" in self.reply:
            return show(self.result.get("contents", self.result.get("messages")))
        error = as_object(self.reply.get("error"))
        return f"error {error.get('code')}: {error.get('message')}"

    def expect_result(self, next_step):
        known = advice_for(self.raised.text) if self.raised else None
        self.expect("result" in self.reply, "a result", known or next_step)

    def expect_refusal(self, next_step):
        advice = next_step if "result" in self.reply else REFUSE
        self.expect(as_object(self.reply.get("error")).get("code") == -32602, "error -32602", advice)

    def expect_content(self, mime_type, next_step):
        """Gives the text, or the value of the JSON."""
        self.expect_result(next_step)
        contents = as_objects(self.result.get("contents"))
        self.expect(len(contents) == 1, "one item of contents", "return one value from the function")
        is_right = str(contents[0].get("mimeType")).partition(";")[0].strip() == mime_type
        self.expect(is_right, f"the MIME type {mime_type}", f'give the decorator mime_type="{mime_type}"')
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if mime_type == "application/octet-stream":
                return base64.b64decode(contents[0]["blob"]).decode()
            return json.loads(contents[0]["text"]) if mime_type == "application/json" else contents[0]["text"]
        raise self.failure(f"contents that are {mime_type}", "return bytes for a blob, and a list or a dict for JSON")


class Library:
    """The answer, and the file that it reads."""

    def __init__(self, answer):
        self.answer, self.entries = answer, []

    def plant(self, entries):
        self.entries = entries
        (self.answer.workspace / f"{V.things}.json").write_text(json.dumps(entries), encoding="utf-8")

    def ask(self, method, params, name=None):
        server = self.answer.shared()
        before = len(server.process.notes)
        reply = server.request(method, params)
        held = [entry for entry in self.entries if name in (None, entry["name"])]
        sent = f"{method} {show(params)}; the file has {show(held) if held else 'no such entry'}"
        return Exchange(sent, reply, server.process.last_note("raised", since=before))

    def expect_pages(self, expected, next_step):
        self.plant(expected["entries"])
        for name, content in expected["contents"].items():
            read = self.ask("resources/read", {"uri": PREFIX + quote(name, safe="")}, name)
            if content is None:
                read.expect_refusal(next_step)
            else:
                read.expect(read.expect_content(content[0], next_step) == content[1], show(content[1]), next_step)

    def expect_index(self, expected, next_step):
        self.plant(expected["entries"])
        read = self.ask("resources/read", {"uri": f"{V.scheme}://index"})
        uris = read.expect_content("application/json", f'add @mcp.resource("{V.scheme}://index", ...)')
        wanted = show([PREFIX + quote(name, safe="") for name in expected["index"]])
        is_list = isinstance(uris, list) and all(isinstance(uri, str) and uri.startswith(PREFIX) for uri in uris)
        read.expect(is_list, wanted, f"return a list of texts, each of which begins with {PREFIX}")
        tails = [uri.removeprefix(PREFIX) for uri in uris]
        for tail in tails[: len(self.entries)]:
            if tail != quote(unquote(tail), safe=""):  # Another spelling is fine, if the server can read it.
                reads = "result" in self.ask("resources/read", {"uri": PREFIX + tail}).reply
                read.expect(
                    reads, f"URIs that can be read, such as {wanted}", 'put each name through quote(name, safe="")'
                )
        names = list(map(unquote, tails))
        read.expect(sorted(names) == sorted(expected["index"]), wanted, "list each name with a public revision, once")
        read.expect(names == expected["index"], wanted, next_step)

    def expect_prompt(self, name, messages, next_step, **more):
        got = self.ask("prompts/get", {"name": V.prompt, "arguments": {"name": name, **more}}, name)
        if messages is None:
            return got.expect_refusal("use the same revision as the template does, and fail as it does")
        got.expect_result(f"put @mcp.prompt above a function called {V.prompt}, with the task's parameters")
        said = as_objects(got.result.get("messages"))
        found = [[each.get("role"), as_object(each.get("content")).get("text")] for each in said]
        got.expect(found == messages, f"these roles and texts: {show(messages)}", next_step, show(found))


@pytest.fixture(autouse=True)
def library(answer):
    (found := Library(answer)).plant([])
    return found


test_starts = common.starts


@check(gate=True, weight=0.6, visible=True)
def test_form(library):
    """The template serves an entry in the form that the task gives."""
    advice = f'under @mcp.resource("{PREFIX}{{name}}", ...), return just what item 1 of the task says'
    library.expect_pages(V.examples["form"], advice)


@check(weight=0.55, visible=True)
def test_public(library):
    """Only what is public can be read."""
    library.expect_pages(V.examples["public"], "keep the revisions that the task calls public, by that one rule")


@check(weight=0.55, visible=True)
def test_chosen(library):
    """The right revision is served."""
    library.expect_pages(V.examples["chosen"], "look at all of the name's revisions, and pick as the task says")


@check(weight=0.55, visible=True)
def test_index(library):
    """The index lists the names in the task's order."""
    library.expect_index(V.examples["order"], "sort by what item 2 of the task says, and then by the name")


@check(weight=0.55, visible=True)
def test_prompt(library):
    """The prompt gives its messages."""
    library.plant(V.examples["form"]["entries"])
    advice = "return a list of Message, with the words and roles of item 3"
    library.expect_prompt("first", V.examples["form"]["prompts"]["first"], advice)
