"""The bubblewrap command. It shows Python and the system's programs, read-only, and nothing else of the machine."""

import os
import platform
import re
import shutil
import site
import sys
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT, PACKAGE
from mcplings.sandbox.layout import CHECKS, EMPTY, SCRATCH, SHARED_MEMORY, USER_ID, WORKER_HOME

# A whole prefix would be too much: nbgrader's exchange is under /usr/local/share, and conda's packages are in its own.
OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg", "share/git-core", "share/zoneinfo")
OF_THE_SYSTEM = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/etc/ssl/certs")
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
STREAMS = {"fd": "fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
OLDEST_LINUX = (5, 14)  # Before it, the kernel counts processes for a whole user, and not for a namespace.
NOBODY = 65534
BECOME_NOBODY = (
    f"import os, sys; os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY}); os.execv(sys.argv[1], sys.argv[1:])"
)


def unavailable(cause: str) -> UsageError:
    return UsageError(
        f"Submitted code cannot be sandboxed here: {cause}. "
        "To run it with all your own rights, and no isolation, pass --no-sandbox."
    )


def find_bubblewrap() -> Path:
    if sys.platform != "linux":
        raise unavailable("the sandbox needs Linux")
    from mcplings.sandbox.syscalls import MACHINES

    release = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
    if release < OLDEST_LINUX or platform.machine() not in MACHINES:
        raise unavailable(f"the sandbox needs Linux {'.'.join(map(str, OLDEST_LINUX))} on {' or '.join(MACHINES)}")
    found = shutil.which("bwrap") or shutil.which("bwrap", path=Path(sys.executable).parent)
    if found is None:
        raise unavailable("bubblewrap is not installed (apt install bubblewrap, or conda install bubblewrap)")
    return Path(found).resolve()


def command(bubblewrap: Path, hide: Sequence[Path], module: str) -> list[str]:
    """Runs the module as the sandbox's first process. Its arguments are the folders to keep from answers."""
    shown = _shown(bubblewrap)
    binds = [word for path in shown for word in ("--dir", path.parent, "--ro-bind", path, path)]
    # A wheel carries the solutions inside the package, and another Python in view may have a copy.
    copies = [copy for path in shown for copy in path.glob("python3*/*-packages/mcplings")]
    packages = [PACKAGE, *copies, *(path / "mcplings" for path in _libraries())]
    hidden = _places_of([*hide, KIT, *(package / "kit" for package in packages)], shown)
    words = [
        *(bubblewrap, "--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
        *("--uid", USER_ID, "--gid", USER_ID, "--hostname", "localhost", "--as-pid-1", "--chdir", "/"),
        # Within the sandbox only: the worker mounts scratch folders, and measures the answer's memory.
        *("--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SYS_PTRACE"),
        *("--proc", "/proc", "--tmpfs", CHECKS, "--size", 64 << 20, "--tmpfs", WORKER_HOME),
        *(word for folder in (SCRATCH, SHARED_MEMORY, EMPTY) for word in ("--dir", folder)),
        *(word for device in DEVICES for word in ("--dev-bind", device, device)),
        *(word for name, target in STREAMS.items() for word in ("--symlink", f"/proc/self/{target}", f"/dev/{name}")),
        *binds,
        *(word for path in hidden for word in ("--tmpfs", path, "--remount-ro", path)),
        *(sys.executable, "-P", "-m", module, *_places_of(packages, shown)),
    ]
    if os.geteuid() == 0:
        # The kernel lets root past a cap on processes. The view comes first, as Python may be in root's home.
        words[:0] = [
            *(bubblewrap, "--dir", "/tmp", *binds, "--bind", "/proc", "/proc", "--dev", "/dev", "--chdir", "/"),
            *(sys.executable, "-I", "-S", "-c", BECOME_NOBODY),
        ]
    return list(map(str, words))


def environment() -> dict[str, str]:
    """All that the worker gets: nothing of the teacher's but the patience."""
    extra = [path for path in (PACKAGE.parent, *_libraries()) if str(path) not in site.getsitepackages()]
    return {
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "PYTHONPATH": os.pathsep.join(map(str, dict.fromkeys(extra))),
        "HOME": str(WORKER_HOME),
        "PYTHONUTF8": "1",
        "MCPLINGS_PATIENCE": os.environ.get("MCPLINGS_PATIENCE", ""),
    }


def _libraries() -> list[Path]:
    """The folders of installed packages. Not all of sys.path: in a checkout, that leads to the checks."""
    specs = [find_spec(name) for name in ("fastmcp", "pytest")]
    folders = [Path(spec.origin).parent.parent for spec in specs if spec and spec.origin]
    return [*folders, *([Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else [])]


def _shown(bubblewrap: Path) -> list[Path]:
    programs = [bubblewrap, Path(sys.executable)]
    while programs[-1].is_symlink():
        programs.append(Path(os.path.normpath(programs[-1].parent / programs[-1].readlink())))
    prefixes = ["/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, *(str(path.parent.parent) for path in programs)]
    paths = [Path(prefix, part) for prefix in prefixes for part in OF_A_PREFIX]
    paths += [*map(Path, OF_THE_SYSTEM), *programs, *_libraries(), PACKAGE]
    return _outermost(path for path in paths if path.exists())


def _places_of(folders: Iterable[Path], shown: Sequence[Path]) -> list[Path]:
    """Everywhere that these folders would appear in the sandbox. Links such as lib64 can make that several places."""
    real = {folder.resolve() for folder in folders if folder.is_dir()}
    sources = {path: path.resolve() for path in shown}
    return _outermost(
        path / folder.relative_to(source)
        for folder in real
        for path, source in sources.items()
        if folder.is_relative_to(source)
    )


def _outermost(paths: Iterable[Path]) -> list[Path]:
    unique = set(paths)
    return sorted(path for path in unique if unique.isdisjoint(path.parents))
