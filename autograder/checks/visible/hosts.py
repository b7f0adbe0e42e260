"""What the checks of a host share: the model's script ends in a known answer, and its calls get results."""

from mcplings.checking import Reply, Result, as_object, show

ANSWER = "That is all done."
EVERY_BLOCK = 'go through all of result.content, and join the text of each block whose type is "text"'


def in_blocks(*texts, is_error=False):
    """A result with a block for each text."""
    return Result(content=[{"type": "text", "text": text} for text in texts], isError=is_error)


def protocol_error(backend, tool, text):
    """In this block, a call to the tool gets a JSON-RPC error in place of its result."""

    def respond(request):
        reply, message = backend.respond(request), as_object(request.json)
        if as_object(message.get("params")).get("name") != tool:
            return reply
        return Reply.json({"jsonrpc": "2.0", "id": message.get("id"), "error": {"code": -32602, "message": text}})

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
    run.expect(
        len(results) == len(values) and all(map(_holds, results, values)),
        received=f"the model was told {show(results)}",
        expected=f"results that hold, in order: {', '.join(map(_described, values))}",
        next_step=next_step,
    )


def _holds(text, value):
    parts = value if isinstance(value, tuple) else [value or ""]
    return value is ... or (text.strip() and all(part in text for part in parts))


def _described(value):
    return "anything" if value is ... else show(value) if value else "a reason"
