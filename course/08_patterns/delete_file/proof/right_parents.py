"""It resolves only the folder, so that a link is deleted and not its target; errors are masked."""

import os
from pathlib import Path

from fastmcp import FastMCP

mcp = FastMCP("files", mask_error_details=True)


@mcp.tool
def delete_file(filepath: str, dry_run: bool = False) -> None:
    root = Path(os.environ["WORKSPACE_ROOT"]).resolve(strict=True)
    asked = Path(root, filepath)
    target = asked.parent.resolve(strict=True) / asked.name
    if root not in target.parents:
        raise PermissionError(filepath)
    if not dry_run:
        target.unlink()


if __name__ == "__main__":
    mcp.run()
