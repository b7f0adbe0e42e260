"""Put the gateway between two programs that others wrote: the official Inspector and mcp-server-git.

    python benchmarks/gateway_interop.py

The server is installed into a temporary environment of its own. The Inspector is the one that .ci/run installs.
Exits 1 if any expectation fails.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

ROOT = Path(__file__).resolve().parent.parent
SERVER = "mcp-server-git"
POLICY = """
backends.git.command = ["${POLICY_DIR}/env/bin/mcp-server-git"]
limits.list_seconds = 60
folders.repo.root = "${POLICY_DIR}/repo"
tools.git_log = { backend = "git", paths.repo_path = "repo" }
tools.git_show = { backend = "git", paths.repo_path = "repo" }
tools.git_create_branch = { backend = "git", paths.repo_path = "repo", idempotency = "required" }
tools.git_checkout = { backend = "git", paths.repo_path = "repo", confirm = true }
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def expectations(inspector: list[str], repo: Path, era: str) -> dict[str, bool]:
    def inspect(*arguments: str) -> tuple[dict[str, Any], str]:
        command = [*inspector, "--protocol-era", era, "--method", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
        return json.loads(done.stdout or "{}"), done.stdout + done.stderr

    def call(tool: str, *arguments: str, path: str = ".") -> tuple[dict[str, Any], str]:
        return inspect("tools/call", "--tool-name", tool, "--tool-arg", f"repo_path={path}", *arguments)

    def last_decision(tool: str, *arguments: str, path: str = ".") -> str:
        result, everything = call(tool, *arguments, path=path)
        if "_meta" not in result:
            return everything
        return "{guardrail} {verdict}".format(**result["_meta"]["gateway/decisions"][-1])

    listed = [tool["name"] for tool in inspect("tools/list")[0]["tools"]]
    shown = call("git_show", "revision=HEAD")[1]
    branch = ("git_create_branch", f"branch_name={era}", f"idempotency_key={era}")
    return {
        "only the policy's tools are listed": listed == ["git_log", "git_show", "git_create_branch", "git_checkout"],
        "a good call works": "First commit" in call("git_log")[1],
        "the backend's error stays an error": call("git_show", "revision=nothing")[0].get("isError") is True,
        "an unknown argument is refused": last_decision("git_log", "colour=red") == "validation refused",
        "a path outside is refused": last_decision("git_log", path="..") == "paths refused",
        "a committed key is redacted": "API_KEY=[REDACTED]" in shown and "abc123def456" not in shown,
        "a keyed call runs": last_decision(*branch) == "normalize passed",
        "its retry is replayed": last_decision(*branch) == "idempotency replayed",
        "the branch exists": era in run("git", "-C", repo, "branch"),
        "with nobody to approve, nothing runs": (
            last_decision("git_checkout", f"branch_name={era}") == "confirmation refused"
            and run("git", "-C", repo, "branch", "--show-current") == "main\n"
        ),
    }


@click.command()
@click.option("--inspector", default=str(ROOT / ".ci/tools/node_modules/.bin/mcp-inspector"), show_default=True)
def main(inspector: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        uv = (sys.executable, "-m", "uv", "--quiet")
        run(*uv, "venv", folder / "env")
        run(*uv, "pip", "install", "-p", folder / "env", SERVER)
        print(*(line for line in run(*uv[:-1], "pip", "freeze", "-p", folder / "env").split() if "mcp" in line))

        run("git", "init", "-q", "-b", "main", repo := folder / "repo")
        (repo / "settings").write_text("API_KEY=abc123def456\n", encoding="utf-8")
        run("git", "-C", repo, "add", ".")
        run("git", "-C", repo, "-c", "user.name=Test", "-c", "user.email=a@b.test", "commit", "-m", "First commit")
        (folder / "policy.toml").write_text(POLICY, encoding="utf-8")
        gateway = [str(ROOT / "servers/gateway"), "--policy", f"{folder}/policy.toml", "--state", f"{folder}/state"]

        # Over stdio each Inspector run starts a new gateway, so the replay also crosses a restart.
        config = {"mcpServers": {"gateway": {"command": sys.executable, "args": gateway}}}
        (folder / "host.json").write_text(json.dumps(config), encoding="utf-8")
        stdio = [inspector, "--cli", "--config", f"{folder}/host.json", "--server", "gateway"]
        results = {"stdio, legacy": expectations(stdio, repo, "legacy")}
        with subprocess.Popen([sys.executable, *gateway, "--http", "0"], stderr=subprocess.PIPE) as process:
            try:
                assert process.stderr is not None
                http = [inspector, "--cli", process.stderr.readline().decode().split()[-1], "--transport", "http"]
                results["HTTP, modern"] = expectations(http, repo, "modern")
            finally:
                process.terminate()
    for setting, outcomes in results.items():
        for sentence, held in outcomes.items():
            print(f"{'ok    ' if held else 'FAILED'} {setting}: {sentence}")
    sys.exit(not all(all(outcomes.values()) for outcomes in results.values()))


if __name__ == "__main__":
    main()
