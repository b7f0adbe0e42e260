"""Reads a resource or gets a prompt. Neither has isError, so each fails with a JSON-RPC error."""

import json
from contextlib import suppress

from mcplings.checking import Call, Failure, advice_for, as_object, as_objects, show, tagged

INVALID_PARAMS = -32602
REFUSE = 'raise MCPError(-32602, "…")'


class Exchange(Call):
    @property
    def summary(self):
        if "result" in self.reply:
            return f"a successful result: {show(self.result.get('contents', self.result.get('messages')))}"
        error = as_object(self.reply.get("error"))
        return f"error {error.get('code')}: {error.get('message')}"

    def expect_result(self, next_step="read the error: it says what went wrong"):
        known = advice_for(self.raised.text) if self.raised else None
        self.expect("result" in self.reply, "a result", known or next_step)

    def expect_content(self, mime_type, next_step="read the error: it says what went wrong"):
        """The read gave one item, of this type. Gives it."""
        self.expect_result(next_step)
        contents = as_objects(self.result.get("contents"))
        self.expect(len(contents) == 1, "one item of contents", "return one value from the function")
        self.expect(is_type(contents[0], mime_type), f"the MIME type {mime_type}", label_advice(mime_type))
        return contents[0]

    def expect_json(self, next_step="read the error: it says what went wrong"):
        text = self.expect_content("application/json", next_step).get("text")
        with suppress(ValueError, TypeError, RecursionError):
            return json.loads(text)
        raise self.failure(
            "text that is JSON",
            tagged("python_notation", "return the list or the dict itself, and FastMCP writes the JSON"),
        )

    def expect_refusal(self, next_step, folder):
        """It failed as the caller's fault, in words that keep `folder` private."""
        error = as_object(self.reply.get("error"))
        self.expect(error.get("code") == INVALID_PARAMS, f"error {INVALID_PARAMS}", next_step)
        self.expect(str(error.get("message") or "").strip(), "a message that says what is wrong", REFUSE)
        advice = "say what is wrong in your own words, with neither the full path nor the exception's text"
        self.expect(
            not self.holds(str(folder)),
            tagged("reveals_the_folder", "a message that does not say where the folder is"),
            advice,
        )


def is_type(item, mime_type):
    return str(item.get("mimeType")).partition(";")[0].strip() == mime_type


def label_advice(mime_type):
    return tagged("unlabelled_picture", f'give it mime_type="{mime_type}": that label is all that a host has to go by')


def exchange(server, method, params, sent):
    notes_before = len(server.process.notes)
    reply = server.request(method, params)
    return Exchange(sent, reply, server.process.last_note("raised", since=notes_before))


def read(server, uri):
    return exchange(server, "resources/read", {"uri": uri}, f"resources/read {uri}")


def get_prompt(server, name, **arguments):
    return exchange(server, "prompts/get", {"name": name, "arguments": arguments}, f"{name} {show(arguments)}")


def listed(server, method, key, field, value, next_step):
    """The item of a list whose `field` is `value`."""
    items = server.listing(method, key)
    for item in items:
        if item.get(field) == value:
            return item
    names = ", ".join(str(item.get(field)) for item in items)
    raise Failure(sent=method, received=names or "an empty list", expected=value, next_step=next_step)


def expect_labels(item, method, mime_type=None):
    """A listed item has a description, and this MIME type."""
    if mime_type and not is_type(item, mime_type):
        expected, advice = f"the MIME type {mime_type}", label_advice(mime_type)
        raise Failure(sent=method, received=show(item), expected=expected, next_step=advice)
    if not str(item.get("description") or "").strip():
        advice = tagged("no_docstring", "give the function a docstring: it is what a person sees in the host's menu")
        raise Failure(sent=method, received=show(item), expected="a description", next_step=advice)
