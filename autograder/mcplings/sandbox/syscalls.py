"""A seccomp filter for the system calls that reach past a namespace, or hold memory that no process is charged for."""

import ctypes
import errno
import platform
import socket
import struct

from mcplings.sandbox import linux

MACHINES = ("x86_64", "aarch64")
# Each pair has the number on those two machines.
ARCHITECTURE = (0xC000003E, 0xC00000B7)
SOCKET = (41, 198)
REFUSED = {
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}
SOCKET_FAMILIES = ("AF_UNIX", "AF_INET", "AF_INET6", "AF_NETLINK")
X32_CALLS = 0x40000000

LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER_AT, ARCHITECTURE_AT, FIRST_ARGUMENT_AT = 0, 4, 16
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
# An instruction: what to do, how many to skip if it holds, how many if not, and its operand.
ALLOW = (RETURN, 0, 0, 0x7FFF0000)
REFUSE = (RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def restrict() -> None:
    """For this process and all that it starts."""
    machine = MACHINES.index(platform.machine())
    steps = [(LOAD, 0, 0, ARCHITECTURE_AT), (IF_EQUAL, 1, 0, ARCHITECTURE[machine]), REFUSE]
    steps += [(LOAD, 0, 0, NUMBER_AT), (IF_AT_LEAST, 0, 1, X32_CALLS), REFUSE]
    for numbers in REFUSED.values():
        steps += [(IF_EQUAL, 0, 1, numbers[machine]), REFUSE]
    steps += [(IF_EQUAL, 1, 0, SOCKET[machine]), ALLOW, (LOAD, 0, 0, FIRST_ARGUMENT_AT)]
    for family in SOCKET_FAMILIES:
        steps += [(IF_EQUAL, 0, 1, getattr(socket, family)), ALLOW]
    steps.append(REFUSE)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    linux.call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)
