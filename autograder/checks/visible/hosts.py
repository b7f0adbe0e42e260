"""What the checks of a host share: the model's script ends in a known answer, and its calls get results."""

from mcplings.checking import Reply, Result, as_object, shorten, show

ANSWER = "That is all done."
EVERY_BLOCK = 'go through all of result.content, and join the text of each block whose type is "text"'
PICTURE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
UNTIDY = {"note": " Two  Words+%20\r\n\x1b ", "count": 0, "tags": [], "draft": False, "until": None, "ids": [2, 2, 1]}
OPTIONAL = {"count": {"type": "integer", "default": 0}, "limit": {"type": "integer", "default": 10}}
"""Parameters of which UNTIDY gives one its default, and leaves the other out. A host passes both on as they are."""
"""Arguments that change if they are tidied on their way."""


def in_blocks(*texts, is_error=False):
    """A result with a block for each text. A dict is a block already."""
    blocks = [text if isinstance(text, dict) else {"type": "text", "text": text} for text in texts]
    return Result(content=blocks, isError=is_error)


def with_data(*texts):
    """The same, with structured content that has none of the texts."""
    return Result(**in_blocks(*texts), structuredContent={"blocks": len(texts)})


def protocol_error(backend, tool, text, code=-32602):
    """In this block, a call to the tool gets a JSON-RPC error in place of its result."""
    return protocol_errors(backend, {tool: (text, code)})


def protocol_errors(backend, errors):
    """The same for several tools. `errors` has a text and a code for each."""

    def respond(request):
        reply, message = backend.respond(request), as_object(request.json)
        tool = str(as_object(message.get("params")).get("name"))
        if tool not in errors:
            return reply
        text, code = errors[tool]
        return Reply.json({"jsonrpc": "2.0", "id": message.get("id"), "error": {"code": code, "message": text}})

    return backend.answering(respond)


def expect_answer(run, next_step):
    run.expect_success(next_step)
    run.expect(ANSWER in run.stdout, f"the model's answer: {show(ANSWER)}", next_step)


def told(run):
    """What the model was told, in the end, of each call that it made."""
    return [run.prompts[-1].results.get(each.id, "") for prompt in run.prompts for each in prompt.reply.calls]


def expect_told(run, values, next_step):
    """Each call's result holds its value, or all of a tuple. For None any words will do, and for `...` anything."""
    results = told(run)
    for result, value in zip(results, values, strict=False):
        if len(show(value)) > 1000:  # Alone, since the list below shows only a little of each.
            received = f"the model was told {len(result):,} characters: {shorten(show(result), 200)}"
            run.expect(_holds(result, value), f"all of {shorten(show(value), 200)}, as it is", next_step, received)
    run.expect(
        len(results) == len(values) and all(map(_holds, results, values)),
        received=f"the model was told {show([shorten(each, 200) for each in results])}",
        expected=f"results that hold, in order: {', '.join(map(_described, values))}",
        next_step=next_step,
    )


def _holds(text, value):
    parts = value if isinstance(value, tuple) else [value or ""]
    return value is ... or (text.strip() and all(text.count(part) >= parts.count(part) for part in parts))


def _described(value):
    return "anything" if value is ... else shorten(show(value), 90) if value else "a reason"
