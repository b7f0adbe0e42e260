"""The system calls that the standard library of Python 3.11 lacks."""

import ctypes
import os
from pathlib import Path

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWPID = 0x20000, 0x10000000, 0x20000000
MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC, MS_REMOUNT = 1, 2, 4, 8, 32
MS_BIND, MS_MOVE, MS_REC = 0x1000, 0x2000, 0x4000
MNT_DETACH = 2
PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL = 47, 4
CAPABILITY_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: object) -> None:
    if getattr(_libc, name)(*(ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments)):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def mount(kind: str, target: Path, flags: int = 0, options: str = "") -> None:
    call("mount", kind.encode(), bytes(target), kind.encode(), flags | MS_NOSUID | MS_NODEV, options.encode())


def bind(source: Path, target: Path) -> None:
    call("mount", bytes(source), bytes(target), None, MS_BIND | MS_REC, None)


def move(source: Path, target: Path) -> None:
    call("mount", bytes(source), bytes(target), None, MS_MOVE, None)


def unmount(target: Path) -> None:
    call("umount2", bytes(target), MNT_DETACH)


def set_read_only(target: Path, read_only: bool) -> None:
    flags = MS_REMOUNT | MS_BIND | MS_NOSUID | MS_NODEV | (MS_RDONLY if read_only else 0)
    call("mount", None, bytes(target), None, flags, None)


def drop_capabilities() -> None:
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())


def keep_capabilities_from_children() -> None:
    call("prctl", PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
