"""Loopback HTTP services that keep the contracts of the real upstreams. Each module here defines one."""

import functools
import importlib
import pkgutil
import runpy
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from mcplings.base.errors import UsageError
from mcplings.standins.base import Reply, Request, StandIn

__all__ = ["POINTED_HERE", "Reply", "Request", "Services", "StandIn", "available"]

POINTED_HERE = "MCPLINGS_STAND_INS"
"""Set in a kernel whose variables `start_services` has rewritten."""


@functools.cache
def available() -> dict[str, type[StandIn]]:
    """Every stand-in of this package, by name."""
    for module in pkgutil.iter_modules(__path__, prefix=f"{__name__}."):
        importlib.import_module(module.name)
    return {kind.name: kind for kind in StandIn.__subclasses__() if kind.__module__.startswith(__name__)}


def own_files(checks: Path) -> dict[str, Path]:
    """A teacher's stand-ins lie among the visible checks, so they go wherever those go."""
    return {path.stem: path for path in sorted((checks / "visible" / "standins").glob("[!_.]*.py"))}


def with_own(checks: Path | None) -> dict[str, type[StandIn]]:
    kinds = dict(available())
    for name, path in own_files(checks).items() if checks else []:
        defined = [
            each for each in runpy.run_path(str(path)).values() if isinstance(each, type) and issubclass(each, StandIn)
        ]
        named = [kind for kind in defined if getattr(kind, "name", None) == name]
        if name in kinds or not named or not hasattr(named[-1], "url_variable"):
            raise UsageError(f'{path.name} needs a new name, and a StandIn with name = "{name}" and a url_variable.')
        kinds[name] = named[-1]
    return kinds


class Services:
    """All the stand-ins, running. Each is an attribute: `services.wttr`, `services.serper`."""

    def __init__(self, checks: Path | None = None) -> None:
        """With a course's folder of checks, its own stand-ins run too."""
        self._stack = ExitStack()
        self.all = {name: self._stack.enter_context(kind()) for name, kind in with_own(checks).items()}

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["all"][name]
        except KeyError:
            raise AttributeError(f"no stand-in is called {name!r}") from None

    @property
    def env(self) -> dict[str, str]:
        """The variables that point a program at the stand-ins."""
        return {name: value for service in self.all.values() for name, value in service.env.items()}

    def reset(self) -> None:
        for service in self.all.values():
            service.reset()

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
