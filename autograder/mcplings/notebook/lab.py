"""How the JupyterLab of `mcplings start` differs from a plain one."""

import sys
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

from mcplings.course.catalog import CONFIG_FILE

NEWS = ["@jupyterlab/apputils-extension:announcements"]
FOR_A_CLASS = [
    f"@jupyter/nbgrader:{name}"
    for name in ("create-assignment", "formgrader", "course-list", "assignment-list", "menu")
]


class KernelManager(ServerKernelManager):
    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        command = super().format_kernel_cmd(extra_arguments)
        is_ours = Path(command[0]).parent == Path(sys.executable).parent and "ipykernel_launcher" in command
        return [*command, "--ext=mcplings.notebook.early"] if is_ours else command


def adapt(server: ServerApp) -> None:
    server.kernel_manager.kernel_manager_class = f"{__name__}.KernelManager"
    server.web_app.settings["static_custom_path"].insert(0, str(Path(__file__).with_name("style")))
    unwanted = NEWS + ([] if _uses_nbgrader(Path(server.root_dir)) else FOR_A_CLASS)
    earlier = server.web_app.settings.get("page_config_hook", lambda _, config: config)

    def without_unwanted(handler: Any, config: dict[str, Any]) -> dict[str, Any]:
        config = earlier(handler, config)
        return config | {"disabledExtensions": [*config.get("disabledExtensions", []), *unwanted]}

    server.web_app.settings["page_config_hook"] = without_unwanted


def _uses_nbgrader(root: Path) -> bool:
    """A teacher has its settings, and so has a student who fetches assignments. Validate needs none, and stays."""
    folders = [root, *map(Path, jupyter_config_path())]
    return any(path for folder in folders for path in folder.glob(f"{Path(CONFIG_FILE).stem}.*"))
