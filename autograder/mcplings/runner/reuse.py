"""When an interpreter may run the same answer a second time, and how it is put back as it was.

The checks of one exercise start an answer up to a dozen times, and a spare interpreter for each would take gigabytes.
Any doubt means a new interpreter, which costs only time. None ever runs two different answers.
"""

import ast
import asyncio
import atexit
import gc
import logging
import os
import re
import stat
import sys
import threading
import time
import warnings
import weakref
from contextlib import suppress
from pathlib import Path

# Libraries that keep a program's state in the objects that it makes. pyplot, for one, does not.
STATELESS = {
    *sys.stdlib_module_names - {"ctypes", "importlib", "multiprocessing", "signal", "tracemalloc", "unittest"},
    *("a2a", "anyio", "bs4", "dotenv", "fastmcp", "httpx", "httpx2", "jsonschema", "langchain_core", "langgraph"),
    *("mcp", "mcp_types", "openai", "psutil", "pydantic", "pydantic_settings", "requests", "typing_extensions", "yaml"),
    "ipywidgets",  # Once its widgets are closed.
}
LASTING = re.compile(
    r"setattr|__import__|sys\.modules|addaudithook|install_opener|\.reconfigure\(|\.detach\(|\bexec\("
    r"|\bopenai\.(chat|responses|models|embeddings)"  # The module's own client keeps the first key that it saw.
)
THREADS_END_SECONDS = 1.0
DESCRIPTORS = range(3, 256)


def may_reuse(program: Path, source: str) -> bool:
    """Whether nothing in the program, or in a module beside it, changes a library, as `httpx.get = ...` would."""
    beside = [other for other in program.parent.rglob("*.py") if other != program]
    if any(other.parent != program.parent or other.stem in STATELESS for other in beside):
        return False
    sources = [source, *(other.read_text(encoding="utf-8", errors="replace") for other in beside)]
    return all(_changes_no_library(each, STATELESS | {other.stem for other in beside}) for each in sources)


def _changes_no_library(source: str, known: set[str]) -> bool:
    if LASTING.search(source):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    modules, names = set(), set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules |= {getattr(node, "module", None) or alias.name for alias in node.names}
            names |= {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    changed = {
        re.split(r"[.\[]", target)[0]
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if not (target := ast.unparse(node)).startswith("os.environ[")
    }
    return {module.partition(".")[0] for module in modules} <= known and not changed & names


class Baseline:
    """The interpreter just before an answer runs."""

    def __init__(self, program: str) -> None:
        self._folder = os.path.dirname(program)
        weakref.finalize(sys, int)  # The first one registers an exit function that would disable all later ones.
        atexit._clear()
        self._threads = set(threading.enumerate())
        self._descriptors = _open_descriptors()
        self._path, self._main = list(sys.path), sys.modules["__main__"]
        self._modules = set(sys.modules)
        self._filters = list(warnings.filters)
        self._loggers = {each: _settings(each) for each in _loggers()}

    def restore(self) -> bool:
        """End the answer as an exit would, and close its pipes. False if something of it remains."""
        end = time.monotonic() + THREADS_END_SECONDS
        for thread in set(threading.enumerate()) - self._threads:
            thread.join(max(0, end - time.monotonic()))
            if thread.is_alive():
                return False
        try:
            atexit._run_exitfuncs()
            self._restore_logging()
            if widgets := sys.modules.get("ipywidgets"):
                widgets.Widget.close_all()
            own = [name for name, file in self._new_modules().items() if os.path.dirname(file) == self._folder]
            for name in ("__main__", *own):
                # FastMCP's caches hold its functions, and through them its files and databases.
                vars(sys.modules.pop(name)).clear()
            sys.modules["__main__"] = self._main
            gc.collect()
            sys.stdout.flush()
            sys.stderr.flush()
        except Exception:
            return False
        descriptors = _open_descriptors()
        if len(descriptors) > len(DESCRIPTORS) // 2:  # Each run may leave a few, and soon we would not see them all.
            return False
        left_open = descriptors.items() - self._descriptors.items()
        if not all(is_pipe for _, is_pipe in left_open) or self._imported_from_elsewhere():
            return False
        with open(os.devnull, "r+b") as nothing:
            for number in {0, 1, 2, *dict(left_open)}:  # The SDK and the bootstrap keep copies of the first two.
                os.dup2(nothing.fileno(), number, inheritable=number < 3)
        sys.path[:] = self._path
        os.chdir(sys.prefix)  # Windows cannot delete a process's current folder.
        with warnings.catch_warnings(action="ignore"):
            asyncio.set_event_loop_policy(None)  # It remembers that a loop has run, and get_event_loop() then fails.
        warnings.filters[:] = self._filters  # type: ignore[index]
        return True

    def _restore_logging(self) -> None:
        logging.disable(logging.NOTSET)
        for logger in _loggers():
            before = self._loggers.get(logger, (logging.NOTSET, True, False, [], []))
            for handler in set(logger.handlers) - set(before[3]):
                handler.close()
            level, logger.propagate, logger.disabled, logger.handlers, logger.filters = before
            if level != logger.level:
                logger.setLevel(level)

    def _imported_from_elsewhere(self) -> bool:
        return any(not file.startswith(tuple(self._path)) for file in self._new_modules().values())

    def _new_modules(self) -> dict[str, str]:
        """The file of each that has one."""
        new = sys.modules.keys() - self._modules
        return {name: file for name in new if (file := vars(sys.modules[name]).get("__file__"))}


def _loggers() -> list[logging.Logger]:
    return [
        logging.root,
        *(each for each in logging.root.manager.loggerDict.values() if isinstance(each, logging.Logger)),
    ]


def _settings(logger: logging.Logger) -> tuple[int, bool, bool, list, list]:
    return logger.level, logger.propagate, logger.disabled, list(logger.handlers), list(logger.filters)


def _open_descriptors() -> dict[int, bool]:
    """Whether each is a pipe."""
    found = {}
    for number in DESCRIPTORS:
        with suppress(OSError):
            found[number] = stat.S_ISFIFO(os.fstat(number).st_mode)
    return found
