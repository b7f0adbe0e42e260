"""Read and validate the policy file."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, ValidationError, model_validator

from gateway.call import Caller
from gateway.callers import REMOTE_PER_MINUTE, CallerRule, OAuth, local_user
from gateway.guardrails import uris
from gateway.guardrails.commands import Table
from gateway.guardrails.domains import Sites
from gateway.guardrails.paths import Folder
from gateway.guardrails.redaction import secrets_in
from gateway.section import Section

DEFAULT_POLICY = Path(__file__).with_name("default_policy.toml")
SERVERS_DIR = DEFAULT_POLICY.resolve().parent.parent
OWN_SERVERS = {SERVERS_DIR / "weather_search.py", SERVERS_DIR / "files_terminal.py"}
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
    pin_seconds: NonNegativeFloat = 5
    key_days: PositiveFloat = 30
    requests_per_minute: PositiveInt | None = None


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
    pin: bool | None = None

    @model_validator(mode="after")
    def one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        foreign = {"env", "pass_env", "cwd", "egress", "on_timeout"} if self.url else {"headers"}
        if stray := sorted(foreign & self.model_fields_set):
            raise ValueError(f"{stray[0]} does not go with {'url' if self.url else 'command'}")
        return self

    @property
    def pinned(self) -> bool:
        """Our own two servers are upgraded with the gateway. Whoever can change them can change it too."""
        ours = len(self.command) > 1 and Path(self.command[1]) in OWN_SERVERS
        return not ours if self.pin is None else self.pin

    def environment(self) -> dict[str, str]:
        return {name: os.environ[name] for name in self.pass_env if name in os.environ} | self.env


class EvidenceRule(Section):
    files: list[str] = []
    fields: list[str] = []


class Rule(Section):
    backend: str
    paths: dict[str, str] = {}
    urls: dict[str, str] = {}
    call_seconds: PositiveFloat | None = None


class ToolRule(Rule):
    name: str | None = None
    commands: dict[str, str] = {}
    content: str | None = None
    confirm: bool = False
    idempotency: Literal["off", "optional", "required"] = "optional"
    evidence: EvidenceRule = EvidenceRule()


class PromptRule(Rule):
    name: str | None = None


class ResourceRule(Rule):
    uri: str = Field(min_length=1)
    folder: str | None = None
    sites: str | None = None

    @model_validator(mode="after")
    def limits_fit(self) -> Self:
        if unknown := {*self.paths, *self.urls} - set(uris.template(self.uri).variable_names):
            raise ValueError(f"{min(unknown)} is not a variable of the uri")
        # In file:///{+path}, the variable looks relative to the folder, but the backend counts from the disk's root.
        if self.paths and re.match(r"(?i)file:(?!//(?!localhost)\w)", self.uri):
            raise ValueError("a file: URI is one whole path, so give folder in place of paths")
        return self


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
    resources: dict[str, ResourceRule] = {}
    prompts: dict[str, PromptRule] = {}
    callers: dict[str, CallerRule] = {}
    oauth: OAuth | None = None
    folders: dict[str, Folder] = {}
    sites: dict[str, Sites] = {}
    commands: Table = Table()
    redact: Redact = Redact()

    def seconds(self, rule: Rule) -> float:
        return rule.call_seconds or self.limits.call_seconds

    def member(self, entry: str) -> tuple[str, str]:
        """The table and the name that an entry of a role stands for."""
        kind, colon, name = entry.partition(":")
        is_tool = entry in self.tools or not colon or kind not in ("resource", "prompt")
        return ("tools", entry) if is_tool else (f"{kind}s", name)

    def local_caller(self) -> Caller:
        user = local_user()
        rule = next((rule for rule in self.callers.values() if rule.user == user), None)
        rate = (rule and rule.requests_per_minute) or self.limits.requests_per_minute
        return Caller(f"local:{user}", rule.role if rule else self.role, rate, owner=True)

    def token_holders(self) -> Iterator[Caller]:
        for name, rule in self.callers.items():
            if rule.token:
                yield Caller(f"token:{name}", rule.role, self._remote_rate(rule), token=rule.token)
        if self.http_token:
            yield Caller("http_token", self.role, self.limits.requests_per_minute, owner=True, token=self.http_token)

    def subject(self, subject: str) -> Caller | None:
        """The caller that a verified OAuth token stands for, if the policy lets them in."""
        rule = next((rule for rule in self.callers.values() if rule.subject == subject), None)
        if not self.oauth or not (rule or self.oauth.role):
            return None
        role = rule.role if rule else self.oauth.role
        return Caller(f"oauth:{self.oauth.issuer}#{subject}", role, self._remote_rate(rule))

    def _remote_rate(self, rule: CallerRule | None) -> int:
        return (rule and rule.requests_per_minute) or self.limits.requests_per_minute or REMOTE_PER_MINUTE

    def all_roles(self) -> list[str | None]:
        """The roles that somebody has."""
        anyone = [self.oauth.role] if self.oauth and self.oauth.role else []
        return [self.role, *anyone, *(rule.role for rule in self.callers.values())]

    def check_tokens(self) -> None:
        """Before serving HTTP: each token stands for one caller, and no backend is given it."""
        holders: dict[str, str] = {}
        for caller in self.token_holders():
            if (first := holders.setdefault(caller.token, caller.id)) != caller.id:
                raise PolicyError(f"callers: {first} and {caller.id} have the same token. Give each its own.")
            for name, rule in self.backends.items():
                given = [*rule.command, rule.url or "", *rule.headers.values(), *rule.environment().values()]
                if any(caller.token in text for text in given):
                    raise PolicyError(f"backends.{name}: it would get the token of {caller.id}. Give it its own key.")

    def secrets(self) -> Iterator[str]:
        """The credentials that the gateway holds or hands to a backend."""
        yield from (caller.token for caller in self.token_holders())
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

    @model_validator(mode="after")
    def nothing_is_ambiguous(self) -> Self:
        for name, rule in self.callers.items():
            if self.roles and rule.role is None:
                raise ValueError(f"callers.{name}.role: required when there are [roles]")
            if rule.subject and not self.oauth:
                raise ValueError(f"callers.{name}.subject: needs [oauth]")
        claims = [(f"callers.{name}", each) for name, rule in self.callers.items() for each in rule.credentials()]
        claims += [(f"resources.{name}", ("uri", rule.uri)) for name, rule in self.resources.items()]
        seen: dict[tuple[str, str], str] = {}
        for key, claim in claims:
            if seen.setdefault(claim, key) != key:
                raise ValueError(f"{key}.{claim[0]}: the same as in {seen[claim]}")
        return self

    def _references(self) -> Iterator[tuple[str, str, str, Mapping[str, Any]]]:
        if self.role is not None:
            yield "role", self.role, "roles", self.roles
        if self.oauth and self.oauth.role is not None:
            yield "oauth.role", self.oauth.role, "roles", self.roles
        for name, caller in self.callers.items():
            if caller.role is not None:
                yield f"callers.{name}.role", caller.role, "roles", self.roles
        for role, entries in self.roles.items():
            for table, name in map(self.member, entries):
                yield f"roles.{role}", name, table, getattr(self, table)
        for name, backend in self.backends.items():
            if backend.egress is not None:
                yield f"backends.{name}.egress", backend.egress, "sites", self.sites
        for table in ("tools", "resources", "prompts"):
            for name, rule in getattr(self, table).items():
                yield f"{table}.{name}.backend", rule.backend, "backends", self.backends
                for argument, folder in rule.paths.items():
                    yield f"{table}.{name}.paths.{argument}", folder, "folders", self.folders
                for argument, sites in rule.urls.items():
                    yield f"{table}.{name}.urls.{argument}", sites, "sites", self.sites
        for name, resource in self.resources.items():
            if resource.folder is not None:
                yield f"resources.{name}.folder", resource.folder, "folders", self.folders
            if resource.sites is not None:
                yield f"resources.{name}.sites", resource.sites, "sites", self.sites
        for name, rule in self.tools.items():
            key = f"tools.{name}"
            for argument, folder in rule.commands.items():
                yield f"{key}.commands.{argument}", folder, "folders", self.folders
            for argument in rule.evidence.files:
                yield f"{key}.evidence.files", argument, f"{key}.paths", rule.paths


def load(file: Path, role: str | None = None) -> Policy:
    variables = {
        **os.environ,
        "PYTHON": sys.executable,
        "POLICY_DIR": str(file.resolve().parent),
        "SERVERS_DIR": str(SERVERS_DIR),
    }
    try:
        data = expand(tomllib.loads(file.read_text(encoding="utf-8-sig")), variables)
        policy = Policy.model_validate(data if role is None else data | {"role": role})
        for caller in policy.callers.values():
            if caller.user and role:  # Whoever can give --role can give --policy too.
                caller.role = role
        return policy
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
