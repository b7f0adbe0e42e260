"""Guardrail 1: a role sees only its own tools, and cannot call the others by name."""

from gateway.call import Refusal
from gateway.policy import Policy, ToolRule


def visible_tools(policy: Policy) -> dict[str, ToolRule]:
    """The one table behind both tools/list and tools/call, so that the two cannot disagree."""
    names = policy.tools if policy.role is None else policy.roles[policy.role]
    return {name: policy.tools[name] for name in names}


def find(name: str, visible: dict[str, ToolRule]) -> ToolRule:
    if name not in visible:
        # A hidden tool gets the same words as one that does not exist: a refusal is not a catalogue.
        raise Refusal("visibility", f"Unknown tool {name[:100]!r}. The tools are: {', '.join(visible) or 'none'}.")
    return visible[name]
