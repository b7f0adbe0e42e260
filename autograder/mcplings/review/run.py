"""One review, from the first start to the last process."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mcplings.base.text import shorten
from mcplings.client.protocol import as_object, show
from mcplings.client.tool import ListedTool
from mcplings.review.calls import call_all
from mcplings.review.link import Breakdown, Link
from mcplings.review.listing import listing_findings
from mcplings.review.lists import LISTS, read_list
from mcplings.review.opening import Way, connect, find_way
from mcplings.review.pins import Pin, pin_findings
from mcplings.review.poisoning import poison_findings
from mcplings.review.reading import read_all
from mcplings.review.report import Finding, Review, found
from mcplings.review.target import Address, Target
from mcplings.review.visit import Options, Visit

SLOW_START = "Reply to the first request before any slow work, and flush stdout. For a slow start, raise `--timeout`."


def review(target: Target, options: Options) -> Review:
    with tempfile.TemporaryDirectory(prefix="mcplings review ", ignore_cleanup_errors=True) as empty:
        return _review(partial(find_way, target, options.mode, options.seconds, Path(empty)), target, options)


def review_by(way: Way, target: Target, options: Options) -> Review:
    """Of a server that the caller knows how to start, as the grader does."""
    return _review(lambda report: (way, connect(way, report)), target, options)


def _review(open_link: Callable[[Review], tuple[Way, Link]], target: Target, options: Options) -> Review:
    report = Review(target.label)
    try:
        way, link = open_link(report)
    except Breakdown as failure:
        report.add(_broken_start(failure))
    else:
        report.protocol = link.session.protocol
        _run(Visit(target, options, report, way, link))
    # Hidden first: half of a secret would not be recognised.
    return report.cleaned(lambda text: shorten(target.secrets.hide(text)))


def _run(visit: Visit) -> None:
    try:
        try:
            _look(visit)
        except RecursionError:
            visit.report.note("The review ended early: a schema or a reply is nested too deeply to read.")
        visit.report.add(*visit.link.hang_up())
    finally:
        visit.link.stop()


def _look(visit: Visit) -> None:
    report, link = visit.report, visit.link
    listed, resources, templates, prompts = lists = [read_list(visit, method) for method in LISTS]
    tools = [ListedTool(listing) for listing in listed.items if isinstance(listing.get("name"), str)]
    report.tried.tools = len({tool.name for tool in tools})
    declared = show({"capabilities": link.capabilities})
    if tools and "tools" not in link.capabilities:
        report.add(found("undeclared-tools", "Its capabilities do not name tools.", declared))
    if all(each.whole and not each.items for each in lists) and report.passed:
        report.add(found("nothing-offered", "It lists no tools, resources or prompts.", declared))
    report.add(*listing_findings(tools, link.mode))

    greeting = as_object(link.session.greeting["result"])
    report.add(*poison_findings(greeting, None))
    for entry in (entry for each in lists for entry in each.items):
        report.add(*poison_findings(entry, str(entry.get("uri") or entry.get("uriTemplate") or entry.get("name"))))
    unapproved = _use_pins(visit, tools, greeting.get("instructions"), listed.whole)

    finished = call_all(visit, tools, unapproved)
    report.tried.complete = 0 < report.tried.succeeded == report.tried.tools and listed.whole and finished
    read_all(visit, resources.items, templates.items, prompts.items)
    if isinstance(visit.target, Address) and not visit.obstacle():
        from mcplings.review.access import check_access  # The SDK's client is slow to import.

        check_access(visit.link, report)


def _use_pins(visit: Visit, tools: list[ListedTool], instructions: object, whole: bool) -> set[str]:
    """Compares with the old pin, and saves the new. Gives the tools that are not as they were approved."""
    options, now = visit.options, Pin.of(tools, instructions)
    changes = list(pin_findings(options.pin, now, tools, whole)) if options.pin else []
    visit.report.add(*changes)
    if options.save_pin and whole:
        now.save(options.save_pin)
        visit.report.note(f"Saved the pin as {options.save_pin}.")
    elif options.save_pin:
        visit.report.note("No pin was saved, since the list of tools was not read to its end.")
    return {change.tool for change in changes if change.tool}


def _broken_start(failure: Breakdown) -> Finding:
    rule = failure.kind if failure.kind in ("hang", "flood") else "no-start"
    fix = failure.fix or (SLOW_START if rule == "hang" else "")
    return found(rule, f"The server {failure.what}.", failure.evidence, sent="a host's first request", fix=fix)
