"""The fork server inside the sandbox: each answer that it forks gets process, mount and user namespaces of its own."""

import os
import resource
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from mcplings.runner import forkserver
from mcplings.sandbox import caps, linux
from mcplings.sandbox.layout import EMPTY, PRIVATE, USER_ID

RESOURCE_LIMITS = {
    resource.RLIMIT_NPROC: caps.HARD_TASKS,
    resource.RLIMIT_DATA: caps.HARD_DATA_BYTES,
    resource.RLIMIT_FSIZE: caps.HARD_DISK_BYTES,
    resource.RLIMIT_NOFILE: caps.HARD_OPEN_FILES,
    resource.RLIMIT_CORE: 0,
}


class ConfinedForks(forkserver.Forks):
    def __init__(self, hidden: Sequence[Path]) -> None:
        self._hidden = [PRIVATE, *hidden]
        self._keepers: dict[int, int] = {}

    def fork(self) -> int:
        """A failure to confine the child is raised here, so that it is never taken for the answer's."""
        own_namespace = os.open("/proc/self/ns/pid", os.O_RDONLY)
        linux.call("unshare", linux.CLONE_NEWPID)
        keeper = _start_keeper()
        reader, writer = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                self._confine()
            except BaseException as error:
                os.write(writer, str(error).encode())
                os._exit(1)
        else:
            linux.call("setns", own_namespace, linux.CLONE_NEWPID)
            self._keepers[pid] = keeper
        os.close(writer)
        trouble = os.read(reader, 1000) if pid else b""
        os.close(reader)
        os.close(own_namespace)
        if trouble:
            self.reap(pid)
            raise OSError(trouble.decode())
        return pid

    def reap(self, pid: int) -> int:
        keeper = self._keepers.pop(pid)
        os.kill(keeper, signal.SIGKILL)
        status = super().reap(pid)
        os.waitpid(keeper, 0)  # This returns once the namespace is empty.
        return status

    def _confine(self) -> None:
        linux.call("unshare", linux.CLONE_NEWNS)
        linux.mount("proc", Path("/proc"), linux.MS_NOEXEC)
        for folder in self._hidden:
            linux.bind(EMPTY, folder)
        # From a user namespace of its own it has no say over those mounts, and its processes are counted apart.
        linux.call("unshare", linux.CLONE_NEWUSER)
        settings = {
            "self/setgroups": "deny",
            "self/uid_map": f"{USER_ID} {USER_ID} 1",
            "self/gid_map": f"{USER_ID} {USER_ID} 1",
            "self/oom_score_adj": "1000",
            "sys/user/max_user_namespaces": "0",
        }
        for name, value in settings.items():
            with open(f"/proc/{name}", "wb", buffering=0) as setting:
                setting.write(value.encode())
        for kind, limit in RESOURCE_LIMITS.items():
            present = resource.getrlimit(kind)[1]
            limit = limit if present == resource.RLIM_INFINITY else min(limit, present)
            resource.setrlimit(kind, (limit, limit))
        linux.drop_capabilities()


def _start_keeper() -> int:
    """A namespace's first process, whose death ends all the others. A second fork of Python would cost far more.

    A shell that waits reaps any orphan. Were SIGCHLD ignored here for it to inherit, an answer that ended in that
    moment would leave no exit status."""
    closed = [(os.POSIX_SPAWN_CLOSE, each) for each in range(3)]
    return os.posix_spawn("/bin/sh", ["sh", "-c", "while :; do /bin/sleep 1000000; done"], {}, file_actions=closed)


if __name__ == "__main__":
    linux.keep_capabilities_from_children()
    forkserver.main(ConfinedForks(list(map(Path, sys.argv[1:]))))
