"""What the checks of skills, agents and connectors have in common."""

from mcplings.checking import Observation, shorten, show

MAX_BYTES = 16_000_000


def on_disk(path):
    """The text of a file that the answer may have written, or None. A link or a pipe is not such a file."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    Observation("a question").expect(
        len(data) <= MAX_BYTES,
        received=f"a file {path.name} of over {MAX_BYTES:,} bytes",
        expected="a file with only what the task asks for",
        next_step="look for a loop that writes to it",
    )
    return data.decode(errors="replace")


def brief(value, limit=240):
    return shorten(show(value), limit)


def expect_shown(run, prompt, text, what, next_step):
    run.expect(prompt.holds(text), f"{what}: {brief(text)}", next_step, f"the model was shown {brief(prompt.text)}")


def expect_hidden(run, prompts, text, what, next_step):
    """Not in a message, nor anywhere else in a request."""
    seen = any(prompt.holds(text) or text in show(prompt.body) for prompt in prompts)
    run.expect(not seen, f"no sight of {what}", next_step, f"the model was shown {brief(text)}")


def expect_answer(run, answer, next_step):
    run.expect_success(next_step)
    run.expect(answer in run.stdout, f"the model's answer: {show(answer)}", next_step)


def first_results(run):
    """What the model was told of each call in its first reply."""
    return [run.prompts[-1].results.get(each.id, "") for each in run.prompts[0].reply.calls]
