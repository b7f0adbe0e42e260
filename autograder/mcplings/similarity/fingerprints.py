"""An answer's fingerprints, by winnowing (Schleimer, Wilkerson and Aiken, 2003) over its syntax tree.

The tree has no comments and no layout. Of its words we keep only attributes and keywords, which a library dictates.
"""

import ast
import warnings
import zlib
from collections.abc import Iterator

from mcplings.course.folders import HEAD_LINE, MAX_ANSWER_BYTES, is_folder

RUN = 16
"""How many nodes in a row make one hash."""
WINDOW = 4
"""Of so many hashes in a row, the least is kept. So any match of RUN + WINDOW - 1 nodes is found."""
UNSEEN = (ast.Import, ast.ImportFrom, ast.Pass, ast.expr_context)
UNSEEN_FIELDS = ("annotation", "returns")

Hashes = list[tuple[int, int]]
"""Each with the line at which its run begins."""


def hashes_of(source: str) -> Hashes:
    """Empty for what is not Python."""
    found: Hashes = []
    for offset, code in _programs(source[:MAX_ANSWER_BYTES]):
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(_nodes(ast.parse(code), 1))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        words = [word for word, _ in nodes]
        runs = (" ".join(words[at : at + RUN]).encode() for at in range(len(words) - RUN + 1))
        found += [(zlib.crc32(run), line + offset) for run, (_, line) in zip(runs, nodes, strict=False)]
    return found


def fingerprints(source: str, given: frozenset[int]) -> frozenset[int]:
    """`given` are the hashes of what everyone starts from."""
    hashes = [value for value, _ in hashes_of(source)]
    return frozenset(min(hashes[at : at + WINDOW]) for at in range(len(hashes) - WINDOW + 1)) - given


def _programs(source: str) -> Iterator[tuple[int, str]]:
    """Each Python file, with the number of lines above it."""
    if not is_folder(source):
        yield 0, source
        return
    above, *pieces = HEAD_LINE.split(source)
    offset = above.count("\n")
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        if name.strip().endswith(".py"):
            yield offset + 1, text
        offset += 1 + text.count("\n")


def _nodes(node: ast.AST, line: int) -> Iterator[tuple[str, int]]:
    if isinstance(node, UNSEEN) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    line = getattr(node, "lineno", line)
    if isinstance(node, ast.JoinedStr | ast.Constant):  # A message is easily reworded.
        yield "value", line
        return
    yield str(getattr(node, "attr", None) or isinstance(node, ast.keyword) and node.arg or type(node).__name__), line
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in UNSEEN_FIELDS:
                yield from _nodes(child, line)
