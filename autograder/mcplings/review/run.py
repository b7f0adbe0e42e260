"""One review, from the first start to the last process."""

import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import mcp_types

from mcplings.base.errors import unknown
from mcplings.base.text import shorten
from mcplings.client.protocol import Message, Mode, as_object, as_objects, show
from mcplings.client.result import CallResult
from mcplings.client.tool import ListedTool
from mcplings.review.hints import contradicts_itself, is_read_only
from mcplings.review.link import Breakdown, Link
from mcplings.review.listing import listing_findings
from mcplings.review.opening import Way, connect, find_way
from mcplings.review.probes import probes
from mcplings.review.replies import call_findings, secret_findings, shape_findings
from mcplings.review.report import Finding, Review, found
from mcplings.review.target import Target

MAX_PAGES = 200
MAX_TOOLS = 1_000
MAX_BREAKDOWNS = 3
CALLING_SECONDS = 300
SLOW_START = "Reply to the first request before any slow work, and flush stdout. For a slow start, raise `--timeout`."


@dataclass(frozen=True)
class Options:
    seconds: float
    """The time limit for each reply."""
    calls: Mapping[str, Message | None] = field(default_factory=dict)
    """Tools to call even if they are not read-only, each with its arguments or None."""
    mode: Mode | None = None


def review(target: Target, options: Options) -> Review:
    report = Review(target.label)
    with tempfile.TemporaryDirectory(prefix="mcplings review ", ignore_cleanup_errors=True) as empty:
        try:
            way, link = find_way(target, options.mode, options.seconds, Path(empty), report)
        except Breakdown as failure:
            report.add(_broken_start(failure))
        else:
            report.protocol = link.session.protocol
            Visit(target, options, report, way, link).run()
    # Hidden first: half of a secret would not be recognised.
    return report.cleaned(lambda text: shorten(target.secrets.hide(text)))


@dataclass
class Visit:
    """The part of a review that follows a good start."""

    target: Target
    options: Options
    report: Review
    way: Way
    link: Link
    breakdowns: int = 0
    broken: bool = False
    cut_short: bool = False
    """A part of the list, or some of a tool's calls, had to be left out."""

    def run(self) -> None:
        try:
            try:
                self.call_all(self.tools())
            except Breakdown as failure:
                self.report.add(_broken(failure, "tools/list"))
            except RecursionError:
                self.report.notes.append("The review ended early: a schema or a reply is nested too deeply to read.")
            self.report.add(*self.link.hang_up())
        finally:
            self.link.stop()

    def tools(self) -> list[ListedTool]:
        declared = "tools" in self.link.capabilities
        if not declared and self.link.capabilities.keys() & {"resources", "prompts"}:
            self.report.notes.append("It has no tools, and a review does not look at resources or prompts.")
            return []
        listed: list[Message] = []
        cursors: list[object] = []
        while len(cursors) < MAX_PAGES and len(listed) < MAX_TOOLS:
            reply = self.link.request("tools/list", {"cursor": cursors[-1]} if cursors else {})
            self.report.add(*secret_findings(reply, self.target.secrets, "tools/list"))
            if "result" not in reply:
                if declared:
                    message = "The server says that it has tools, but answers tools/list with an error."
                    self.report.add(found("malformed-reply", message, show(reply.get("error"))))
                    return []
                break
            self.report.add(*shape_findings(mcp_types.ListToolsResult, "tools/list", reply["result"]))
            page = as_object(reply["result"])
            if (cursor := page.get("nextCursor")) in cursors:
                message = "The list of tools never ends: a cursor leads back to itself."
                self.report.add(found("malformed-reply", message, show({"nextCursor": cursor})))
                self.cut_short = True
                break
            listed += as_objects(page.get("tools"))
            if not cursor:
                break
            cursors.append(cursor)
        if len(cursors) >= MAX_PAGES or len(listed) >= MAX_TOOLS:
            self.cut_short = True
            self.report.notes.append(f"Only the first {min(len(listed), MAX_TOOLS):,} tools were read.")
        tools = [ListedTool(listing) for listing in listed[:MAX_TOOLS] if isinstance(listing.get("name"), str)]
        self.report.tried.tools = len({tool.name for tool in tools})
        greeting = show({"capabilities": self.link.capabilities})
        if tools and not declared:
            self.report.add(found("undeclared-tools", "Its capabilities do not name tools.", greeting))
        if not listed and self.report.passed and not self.offers_more():
            self.report.add(found("nothing-offered", "It lists no tools, resources or prompts.", greeting))
        self.report.add(*listing_findings(tools, self.link.mode))
        return tools

    def offers_more(self) -> bool:
        lists = [
            ("resources", "resources/list"),
            ("resources", "resources/templates/list"),
            ("prompts", "prompts/list"),
        ]
        results = (
            self.link.request(method, {}).get("result") for key, method in lists if key in self.link.capabilities
        )
        return any(isinstance(part, list) and part for result in results for part in as_object(result).values())

    def call_all(self, tools: list[ListedTool]) -> None:
        named = {tool.name: tool for tool in tools}
        for name in self.options.calls:
            if name not in named and (named or self.report.passed):
                raise unknown("tool", name, map(self.target.secrets.hide, named))
        # Where two tools share a name, we cannot know which would run.
        writers = {tool.name for tool in tools if not is_read_only(tool)}
        never = {tool.name for tool in tools if contradicts_itself(tool)}
        end = time.monotonic() + max(CALLING_SECONDS, 5 * self.options.seconds)
        tried, unreached, never_worked = self.report.tried, [], []
        for name, tool in named.items():
            if name in never or (name in writers and name not in self.options.calls):
                self.report.left_alone.append(name)
            elif self.breakdowns >= MAX_BREAKDOWNS or time.monotonic() > end or not self.reconnected():
                unreached.append(name)
            else:
                self.report.called.append(name)
                tried.called += 1
                worked, finished = self.try_out(tool, read_only=name not in writers, end=end)
                tried.succeeded += worked
                self.cut_short |= not finished
                if finished and not worked:
                    never_worked.append(name)
        tried.complete = 0 < tried.succeeded == tried.tools and not self.cut_short
        if never_worked:
            advice = """--call 'NAME={"parameter": "value"}' tries real arguments."""
            self.report.notes.append(f"Only failures were seen from: {', '.join(never_worked)}. {advice}")
        if unreached:
            why = "time ran out" if time.monotonic() > end else "the server kept breaking down"
            self.report.notes.append(f"Not called, because {why}: {', '.join(unreached)}.")

    def try_out(self, tool: ListedTool, read_only: bool, end: float) -> tuple[bool, bool]:
        """Whether a call succeeded, and whether all the calls were made and answered."""
        worked = False
        for probe in probes(tool, self.options.calls.get(tool.name), read_only):
            if time.monotonic() > end or not self.reconnected():
                self.report.notes.append(f"{tool.name} did not get all of its calls.")
                return worked, False
            sent = f"{tool.name}({', '.join(f'{key}={show(value)}' for key, value in probe.arguments.items())})"
            params = {"name": tool.name, "arguments": probe.arguments, "_meta": {"progressToken": "review"}}
            self.report.tried.calls += 1
            try:
                call = CallResult(sent, self.link.request("tools/call", params, tool.input_schema))
            except Breakdown as failure:
                self.broken = True
                self.breakdowns += 1
                if failure.kind == "hang" and self.link.progressed:
                    self.report.notes.append(f"{tool.name} reported progress, but did not finish within --timeout.")
                else:
                    self.report.add(_broken(failure, sent, tool.name))
                return worked, False
            self.report.add(*secret_findings(call.reply, self.target.secrets, sent, tool.name))
            self.report.add(*(findings := list(call_findings(tool, probe, call))))
            done = "result" in call.reply and call.result.get("resultType", "complete") == "complete"
            worked |= done and not call.is_error and all(each.rule != "error-as-success" for each in findings)
        return worked, True

    def reconnected(self) -> bool:
        """Whether there is a link to use, after making a new one if need be."""
        if self.broken or self.link.worn:
            self.report.add(*self.link.hang_up())
            try:
                self.link = connect(self.way, self.report)
            except Breakdown:
                self.breakdowns = MAX_BREAKDOWNS
                return False
            self.broken = False
        return True


def _broken_start(failure: Breakdown) -> Finding:
    rule = failure.kind if failure.kind in ("hang", "flood") else "no-start"
    fix = failure.fix or (SLOW_START if rule == "hang" else "")
    return found(rule, f"The server {failure.what}.", failure.evidence, sent="a host's first request", fix=fix)


def _broken(failure: Breakdown, sent: str, tool: str | None = None) -> Finding:
    rule = failure.kind if failure.kind in ("hang", "flood") else "crash"
    during = f"During a call of {tool}" if tool else "While listing what it offers"
    return found(rule, f"{during}, the server {failure.what}.", failure.evidence, sent=sent, tool=tool)
