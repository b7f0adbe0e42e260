"""Small things that many tests need."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from mcplings.course.catalog import KIT

PATIENT = int(os.environ.get("MCPLINGS_TEST_PATIENCE", "180"))
"""Seconds. No test is about speed, so every wait is long."""


def need_program(*names):
    """The path of the first that is installed. Without one the test is skipped, except in CI."""
    path = os.pathsep.join([os.environ["PATH"], str(KIT / ".ci/tools/node_modules/.bin")])
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


def mcplings(*args, **options):
    """Run the command as a person would."""
    command = [sys.executable, "-m", "mcplings", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=PATIENT * 3, **options)


def wait_for(condition):
    """The condition's first true value."""
    end = time.monotonic() + PATIENT
    while not (value := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.05)
    return value


def screenshot(page, name):
    """Only on request: MCPLINGS_SCREENSHOTS names the folder, counted from the top of the checkout."""
    if folder := os.environ.get("MCPLINGS_SCREENSHOTS"):
        page.screenshot(path=KIT / folder / f"{name}.png")


def free_port():
    """Below the range from which the system gives ports out, so nothing takes it before its server does."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := secrets.randbelow(12_000) + 20_000))
            return port
