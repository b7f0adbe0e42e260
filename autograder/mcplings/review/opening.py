"""Finding a way to the server: its protocol version, its transport, and a folder in which it starts."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from mcplings.client.protocol import Mode
from mcplings.review.link import Breakdown, Link
from mcplings.review.report import Review, found
from mcplings.review.stdio import NOT_RUN, StdioLink
from mcplings.review.target import Address, Program, Target

Way = Callable[[], Link]
"""Makes a new link, not yet greeted."""


def connect(way: Way, review: Review) -> Link:
    link = way()
    try:
        link.greet()
    except Breakdown:
        review.add(*link.hang_up())
        raise
    except BaseException:
        link.stop()
        raise
    return link


def find_way(target: Target, mode: Mode | None, seconds: float, empty: Path, review: Review) -> tuple[Way, Link]:
    """The first way that works, and its link. Raises the Breakdown that says most.

    The handshake comes first: most hosts speak it, and an older server may die of server/discover or ignore it.
    """
    modes: list[Mode] = [mode] if mode else ["legacy", "modern"]
    if isinstance(target, Address):
        from mcplings.review.http import HttpLink  # The SDK is slow to import.

        ways = [partial(HttpLink, target, mode, seconds) for mode in modes]
        ways += [partial(HttpLink, target, "legacy", seconds, sse=True)] if "legacy" in modes else []
        return _first(ways, review)
    try:
        return _find_folder(target, modes, seconds, empty, review)
    except Breakdown as failure:
        if not (failure.ran_to_its_end and target.ours):
            raise
        try:
            opened = _find_folder(target.by_fastmcp(), modes, seconds, empty, review)
        except Breakdown as second:
            raise (failure if second.fix is NOT_RUN else second) from None
    review.note("The file does not call mcp.run(), so it was started with `fastmcp run`. A host must start it so too.")
    return opened


def _find_folder(target: Program, modes: list[Mode], seconds: float, empty: Path, review: Review) -> tuple[Way, Link]:
    def start(program: Program, folder: Path, review: Review) -> tuple[Way, Link]:
        return _first([partial(StdioLink.start, program, folder, mode, seconds) for mode in modes], review)

    if target.needs_its_project:
        review.notes.append("Started in this folder only, since the command looks for its project here.")
        return start(target, Path.cwd(), review)
    try:
        return start(target.anchored(), empty, review)
    except Breakdown as failure:
        if failure.kind != "ended":
            raise
        elsewhere = failure
    homes = [(target, Path.cwd())]
    if target.script and target.script.parent != Path.cwd():
        homes.append((target.anchored(), target.script.parent))
    failures = []
    for program, home in homes:
        try:
            way, link = start(program, home, review)
        except Breakdown as failure:
            failures.append(failure)
            continue
        review.add(*link.hang_up())
        try:
            return start(target.anchored(), empty, review)  # The first start may have failed by chance.
        except Breakdown:
            pass
        message = f"The server starts in {home}. In an empty folder it {elsewhere.what}."
        # With a command such as `python -m package`, it may be the command that needs the folder.
        review.add(found("working-folder", message, elsewhere.evidence, mild=target.script is None))
        return way, connect(way, review)
    raise next((failure for failure in failures if failure.ran_to_its_end), failures[0])


def _first(ways: Sequence[Way], review: Review) -> tuple[Way, Link]:
    refusals: list[Breakdown] = []
    for way in ways:
        try:
            return way, connect(way, review)
        except Breakdown as failure:
            if failure.kind != "refused" and not refusals:
                raise
            refusals.append(failure)
    raise refusals[0]
