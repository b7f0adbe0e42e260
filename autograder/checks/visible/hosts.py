"""What the checks of a host share: the model's script ends in a known answer, and its calls get results."""

from mcplings.checking import show

ANSWER = "That is all done."


def expect_answer(run, next_step):
    run.expect_success(next_step)
    run.expect(ANSWER in run.stdout, f"the model's answer: {show(ANSWER)}", next_step)


def told(run):
    """What the model was told, in the end, of each call that it made."""
    return [run.prompts[-1].results.get(each.id, "") for prompt in run.prompts for each in prompt.reply.calls]


def expect_told(run, values, next_step):
    """The result of each call holds its value. For None, any words will do."""
    results = told(run)
    run.expect(
        len(results) == len(values)
        and all(text.strip() and (value or "") in text for text, value in zip(results, values, strict=True)),
        received=f"the model was told {show(results)}",
        expected=f"results that hold, in order: {', '.join(show(value) if value else 'a reason' for value in values)}",
        next_step=next_step,
    )
