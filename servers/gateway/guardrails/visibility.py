"""Guardrail 1: a role sees only its own tools, resources and prompts, and cannot reach the others by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, TypeVar

from gateway.call import Refusal
from gateway.guardrails import uris
from gateway.policy import Policy, PromptRule, ResourceRule, ToolRule

Rule = TypeVar("Rule")


@dataclass(frozen=True)
class Visible:
    """The one table behind both listing and calling, so that the two cannot disagree."""

    tools: dict[str, ToolRule]
    resources: dict[str, ResourceRule]
    prompts: dict[str, PromptRule]

    @classmethod
    def to(cls, policy: Policy, *roles: str | None) -> Self:
        if not policy.roles:
            return cls(policy.tools, policy.resources, policy.prompts)
        members = [policy.member(entry) for role in roles for entry in policy.roles[role or ""]]
        return cls(
            {name: policy.tools[name] for table, name in members if table == "tools"},
            {name: policy.resources[name] for table, name in members if table == "resources"},
            {name: policy.prompts[name] for table, name in members if table == "prompts"},
        )


def find(name: str, visible: Mapping[str, Rule], kind: str = "tool") -> Rule:
    if name not in visible:
        # A hidden tool gets the same words as one that does not exist: a refusal is not a catalogue.
        known = ", ".join(visible) or "none"
        raise Refusal("visibility", f"Unknown {kind} {name[:100]!r}. The {kind}s are: {known}.")
    return visible[name]


def find_resource(uri: str, policy: Policy, visible: Visible) -> tuple[str, dict[str, str]]:
    """The rule's name and the URI's variables. Every role's rules count, or a wide template would undo a narrow one."""
    for name, rule in sorted(policy.resources.items(), key=lambda item: uris.closeness(item[1].uri), reverse=True):
        if (values := uris.variables(rule.uri, uri)) is not None:
            if name in visible.resources:
                return name, values
            break
    known = ", ".join(rule.uri for rule in visible.resources.values()) or "none"
    raise Refusal("visibility", f"Unknown resource. The resources are: {known}.")
