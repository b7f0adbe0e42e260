"""The places inside the sandbox that are not the machine's own."""

from pathlib import Path

USER_ID = 1000
SCRATCH = Path("/tmp")
"""The one place that an answer can write. Each answer gets a new one."""
SHARED_MEMORY = Path("/dev/shm")
EMPTY = Path("/empty")
PRIVATE = Path("/private")
"""The worker's. An answer finds it empty."""
CHECKS = PRIVATE / "checks"
WORKER_HOME = PRIVATE / "home"
UNDER_SCRATCH = PRIVATE / "tmp"
"""Whatever part of Python is installed under /tmp, which each new scratch folder must show again."""
