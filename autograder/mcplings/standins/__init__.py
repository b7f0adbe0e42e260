"""Loopback HTTP services that keep the contracts of the real upstreams. Each module here defines one."""

import functools
import importlib
import pkgutil
from contextlib import ExitStack
from typing import Any, Self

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


class Services:
    """All the stand-ins, running. Each is an attribute: `services.wttr`, `services.serper`."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self.all = {name: self._stack.enter_context(kind()) for name, kind in available().items()}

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
