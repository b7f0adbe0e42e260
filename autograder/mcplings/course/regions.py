"""One source cell holds both the reference answer and the starter.

    ### BEGIN SOLUTION
    #> return 0  # Your code here.
    return a + b
    ### END SOLUTION

Inside a region, the lines that begin with `#>` are the starter's, and the others are the solution's.
"""

import re
from collections.abc import Iterator

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
STARTER_LINE = re.compile(r"^(\s*)#> ?")


def starter_of(source: str) -> str:
    return "\n".join(line for line, side in _sides(source) if side != "solution")


def solution_of(source: str) -> str:
    return "\n".join(line for line, side in _sides(source) if side != "starter")


def _sides(source: str) -> Iterator[tuple[str, str]]:
    inside = False
    for line in source.split("\n"):
        if line.strip() in (BEGIN, END):
            inside = line.strip() == BEGIN
        elif inside and STARTER_LINE.match(line):
            yield STARTER_LINE.sub(r"\1", line).rstrip(), "starter"
        else:
            yield line, "solution" if inside else "both"
