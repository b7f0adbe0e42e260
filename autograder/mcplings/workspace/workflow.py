"""The file that has GitHub grade a repository's answers on each push."""

import json
from importlib import metadata
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.base.files import read_bytes, write_atomically

PLACE = Path(".github", "workflows", "classroom.yml")
"""GitHub Classroom looks for this name, and for the name of the job."""
PRIVATE = (".env", ".mcplings/")
WORKFLOW = """\
# Written by `mcplings workflow`.
name: Autograding Tests

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      MCPLINGS: {source}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install uv && uv pip install --system --compile-bytecode "$MCPLINGS"
      - run: mcplings verify
"""


def write_workflow(root: Path, source: str | None) -> Path:
    """It also keeps the keys and the progress out of git, since the folder is about to be pushed."""
    source = source or _installed_from()
    if "${{" in source or "@" in source.partition("://")[2].partition("/")[0]:
        raise UsageError("--source goes into a file that others can read, so it must hold no password and no ${{.")
    text, path, ignore = WORKFLOW.format(source=json.dumps(source)).encode(), root / PLACE, root / ".gitignore"
    if path.exists() and read_bytes(path) != text:
        raise UsageError(f"{path} exists already, and differs. Delete it first.")
    ignored = read_bytes(ignore) if ignore.exists() else b""
    if lacking := [name.encode() for name in PRIVATE if name.encode() not in ignored.split()]:
        write_atomically(ignore, b"\n".join([*ignored.splitlines(), *lacking, b""]))
    write_atomically(path, text)
    return path


def _installed_from() -> str:
    origin = json.loads(metadata.distribution("mcplings").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and origin["url"].startswith("https://"):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    raise UsageError(
        "Say where GitHub can install mcplings from, as in: --source git+https://HOST/OWNER/mcplings@COMMIT"
    )
