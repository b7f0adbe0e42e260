"""Choosing the tools that may be called, and calling them."""

from collections.abc import Collection
from functools import partial

from mcplings.base.errors import unknown
from mcplings.client.protocol import Message, show
from mcplings.client.result import CallResult
from mcplings.client.tool import ListedTool
from mcplings.review.hints import contradicts_itself, is_read_only
from mcplings.review.probes import free_texts, probes
from mcplings.review.quotes import quote_finding
from mcplings.review.replies import call_findings
from mcplings.review.visit import Unanswered, Visit


def call_all(visit: Visit, tools: list[ListedTool], unapproved: Collection[str]) -> bool:
    """Whether each tool that was called got all of its calls. The hints of an unapproved tool count for nothing."""
    report, wanted = visit.report, visit.options.calls
    named = {tool.name: tool for tool in tools}
    for name in wanted:
        if name not in named and (named or report.passed):
            raise unknown("tool", name, map(visit.target.secrets.hide, named))
    # Where two tools share a name, we cannot know which would run.
    writers = {tool.name for tool in tools if not is_read_only(tool)} | set(unapproved)
    never = {tool.name for tool in tools if contradicts_itself(tool)}
    unreached, never_worked, all_finished = [], [], True
    for name, tool in named.items():
        if name in never or (name in writers and name not in wanted):
            report.left_alone.append(name)
        elif visit.obstacle():
            unreached.append(name)
        else:
            report.called.append(name)
            report.tried.called += 1
            worked, finished = _try_out(visit, tool, read_only=name not in writers)
            report.tried.succeeded += worked
            all_finished &= finished
            if finished and not worked:
                never_worked.append(name)
    if never_worked:
        advice = """--call 'NAME={"parameter": "value"}' tries real arguments."""
        report.note(f"Only failures were seen from: {', '.join(never_worked)}. {advice}")
    if unreached:
        report.note(f"Not called, because {visit.obstacle()}: {', '.join(unreached)}.")
    return all_finished


def _try_out(visit: Visit, tool: ListedTool, read_only: bool) -> tuple[bool, bool]:
    """Whether a call succeeded, and whether all the calls were made and answered."""
    given = visit.options.calls.get(tool.name)
    planned = list(probes(tool, given, read_only))

    def call(arguments: Message) -> CallResult:
        sent = f"{tool.name}({', '.join(f'{key}={show(value)}' for key, value in arguments.items())})"
        params = {"name": tool.name, "arguments": arguments, "_meta": {"progressToken": "review"}}
        return CallResult(sent, visit.ask("tools/call", params, sent, tool.name, tool.input_schema))

    def call_with(parameter: str, in_a_list: bool, text: str) -> CallResult:
        return call(planned[0].arguments | {parameter: [text] if in_a_list else text})

    worked = False
    try:
        for probe in planned:
            result = call(probe.arguments)
            visit.report.add(*(findings := list(call_findings(tool, probe, result))))
            done = "result" in result.reply and result.result.get("resultType", "complete") == "complete"
            worked |= done and not result.is_error and all(each.rule != "error-as-success" for each in findings)
        for parameter, in_a_list in free_texts(tool) if read_only or given is None else []:
            described = f"{tool.description} {tool.parameters[parameter].get('description')}"
            if finding := quote_finding(partial(call_with, parameter, in_a_list), tool.name, parameter, described):
                visit.report.add(finding)
    except Unanswered:
        return worked, False
    return worked, True
