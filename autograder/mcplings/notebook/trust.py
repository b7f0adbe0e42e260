"""Tells Jupyter that notebooks we wrote are safe to draw; otherwise it strips their stored pictures and styles."""

from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary


def trust(paths: Iterable[Path]) -> None:
    with NotebookNotary() as notary:
        for path in paths:
            notary.sign(nbformat.read(path, as_version=4))


def trust_course_notebooks(kit: Path) -> None:
    """A signature is for the content, so it covers the workspace's copies and nothing that was put in their place."""
    trust([*kit.glob("lessons/*.ipynb"), *kit.glob("exercises/*/*.ipynb")])
