"""Read and validate the policy file."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from gateway.guardrails.commands import Table
from gateway.guardrails.domains import Sites
from gateway.guardrails.paths import Folder
from gateway.guardrails.redaction import secrets_in
from gateway.section import Section

DEFAULT_POLICY = Path(__file__).with_name("default_policy.toml")
VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


class PolicyError(Exception):
    """The policy cannot be used. The message names the key."""


class Limits(Section):
    argument_bytes: PositiveInt = 1_000_000
    result_bytes: PositiveInt = 8_000_000
    text_chars: int = Field(default=20_000, ge=200)
    call_seconds: PositiveFloat = 30
    connect_seconds: PositiveFloat = 30
    list_seconds: PositiveFloat = 5
    approval_seconds: PositiveFloat = 300
    key_days: PositiveFloat = 30


class BackendRule(Section):
    command: list[str] = []
    env: dict[str, str] = {}
    pass_env: list[str] = []
    cwd: str | None = None
    egress: str | None = None
    on_timeout: Literal["restart", "cancel"] = "restart"
    url: str | None = Field(default=None, pattern=r"^https?://")
    headers: dict[str, str] = {}
    protocol: Literal["auto", "legacy"] = "auto"

    @model_validator(mode="after")
    def one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        foreign = {"env", "pass_env", "cwd", "egress", "on_timeout"} if self.url else {"headers"}
        if stray := sorted(foreign & self.model_fields_set):
            raise ValueError(f"{stray[0]} does not go with {'url' if self.url else 'command'}")
        return self

    def environment(self) -> dict[str, str]:
        return {name: os.environ[name] for name in self.pass_env if name in os.environ} | self.env


class EvidenceRule(Section):
    files: list[str] = []
    fields: list[str] = []


class ToolRule(Section):
    backend: str
    name: str | None = None
    paths: dict[str, str] = {}
    urls: dict[str, str] = {}
    commands: dict[str, str] = {}
    content: str | None = None
    confirm: bool = False
    idempotency: Literal["off", "optional", "required"] = "optional"
    call_seconds: PositiveFloat | None = None
    evidence: EvidenceRule = EvidenceRule()


class Redact(Section):
    env: list[str] = []
    patterns: list[re.Pattern[str]] = []


class Policy(Section):
    role: str | None = None
    roles: dict[str, list[str]] = {}
    http_token: str | None = Field(default=None, min_length=16)
    fsync: bool = False
    limits: Limits = Limits()
    backends: dict[str, BackendRule] = Field(min_length=1)
    tools: dict[str, ToolRule] = {}
    folders: dict[str, Folder] = {}
    sites: dict[str, Sites] = {}
    commands: Table = Table()
    redact: Redact = Redact()

    def secrets(self) -> Iterator[str]:
        """The credentials that the gateway holds or hands to a backend."""
        yield self.http_token or ""
        yield from (os.environ.get(name, "") for name in self.redact.env)
        for backend in self.backends.values():
            words = [*backend.command, backend.url or ""]
            yield from (secret for _, secret in secrets_in(backend.environment() | backend.headers, words))

    @model_validator(mode="after")
    def references_exist(self) -> Self:
        if self.roles and self.role is None:
            raise ValueError("role: required when there are [roles]; set it here or with --role")
        for key, name, table, known in self._references():
            if name not in known:
                raise ValueError(f"{key}: {name!r} is not in [{table}], which has: {', '.join(known) or 'nothing'}")
        return self

    def _references(self) -> Iterator[tuple[str, str, str, Mapping[str, Any]]]:
        if self.role is not None:
            yield "role", self.role, "roles", self.roles
        for role, tools in self.roles.items():
            for tool in tools:
                yield f"roles.{role}", tool, "tools", self.tools
        for name, backend in self.backends.items():
            if backend.egress is not None:
                yield f"backends.{name}.egress", backend.egress, "sites", self.sites
        for name, rule in self.tools.items():
            key = f"tools.{name}"
            yield f"{key}.backend", rule.backend, "backends", self.backends
            for argument, folder in rule.paths.items():
                yield f"{key}.paths.{argument}", folder, "folders", self.folders
            for argument, folder in rule.commands.items():
                yield f"{key}.commands.{argument}", folder, "folders", self.folders
            for argument, sites in rule.urls.items():
                yield f"{key}.urls.{argument}", sites, "sites", self.sites
            for argument in rule.evidence.files:
                yield f"{key}.evidence.files", argument, f"{key}.paths", rule.paths


def load(file: Path, role: str | None = None) -> Policy:
    variables = {
        **os.environ,
        "PYTHON": sys.executable,
        "POLICY_DIR": str(file.resolve().parent),
        "SERVERS_DIR": str(DEFAULT_POLICY.resolve().parent.parent),
    }
    try:
        data = expand(tomllib.loads(file.read_text(encoding="utf-8-sig")), variables)
        return Policy.model_validate(data if role is None else data | {"role": role})
    except ValidationError as error:
        # Pydantic's own text quotes the values, which may be secrets.
        raise PolicyError(f"{file}: " + "; ".join(map(describe, error.errors()))) from None
    except UnicodeDecodeError:
        raise PolicyError(f"{file}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise PolicyError(f"{file}: {error}") from None


def expand(value: Any, variables: Mapping[str, str], key: str = "") -> Any:
    """Fill in ${NAME} and ${NAME:-default}. This follows parsing, so a value cannot add keys."""

    def fill(match: re.Match[str]) -> str:
        if (text := variables.get(match[1]) or match[2]) is None:
            raise ValueError(f"{key}: the variable {match[1]} is not set")
        return text

    if isinstance(value, dict):
        return {name: expand(item, variables, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
    if isinstance(value, list):
        return [expand(item, variables, key) for item in value]
    return VARIABLE.sub(fill, value) if isinstance(value, str) else value


def describe(error: Mapping[str, Any]) -> str:
    key = ".".join(map(str, error["loc"]))
    problem = "unknown key" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
    return f"{key}: {problem}" if key else problem
