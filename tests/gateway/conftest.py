"""Make the gateway importable, and give each test a workspace and a gateway to stand before it."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "servers"))


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def workspace(tmp_path):
    (root := tmp_path.resolve() / "work").mkdir()
    return root


@pytest.fixture(params=["auto", "legacy"], ids=["modern", "legacy"])
def era(request):
    return request.param
