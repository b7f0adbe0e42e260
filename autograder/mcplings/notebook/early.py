"""Loaded into each kernel of `mcplings start`, so that the course's magics work before `%load_ext mcplings`."""

from IPython.core.interactiveshell import InteractiveShell

MAGICS = ("exercise", "verify", "hint", "quiz", "progress", "attempts", "restore", "start_over", "compare", "review")
PUT_BELOW = "--below="
"""Tells `%%exercise` how many lines stood above it, so that a verdict counts lines as the cell shows them."""


def load_ipython_extension(shell: InteractiveShell) -> None:
    assert shell.magics_manager
    for name in MAGICS:
        shell.magics_manager.register_lazy(name, "mcplings")
    accept_comments(shell)


def accept_comments(shell: InteractiveShell) -> None:
    if without_comments_above not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.insert(0, without_comments_above)


def without_comments_above(lines: list[str]) -> list[str]:
    """IPython sees a cell magic only on the first line."""
    for count, line in enumerate(map(str.strip, lines)):
        if line.startswith("%%exercise ") and count:
            return [line.replace(" ", f" {PUT_BELOW}{count} ", 1) + "\n", *lines[count + 1 :]]
        if line and not line.startswith("#"):
            break
    return lines
