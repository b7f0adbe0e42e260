"""Programs that a check runs in place of the answer, in its process and its sandbox. None imports mcplings."""

from importlib import resources


def driver(name: str) -> str:
    return resources.files(__name__).joinpath(f"{name}.py").read_text(encoding="utf-8")
