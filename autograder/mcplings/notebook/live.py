"""A Jupyter Server extension, from which an open dashboard fetches itself anew (templates/dashboard.js)."""

import asyncio
from pathlib import Path

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web

from mcplings.base.errors import McplingsError
from mcplings.notebook.dashboard import dashboard_view, stamp_of
from mcplings.notebook.lab import adapt
from mcplings.notebook.saving import keep_static_forms
from mcplings.workspace import Workspace


class DashboardHandler(JupyterHandler):
    def initialize(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @web.authenticated
    async def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        try:
            html = await asyncio.to_thread(self._newer_than, self.get_query_argument("stamp"))
        except McplingsError as error:
            self.set_status(409)
            await self.finish({"message": str(error)})
            return
        self.set_status(200 if html else 204)
        await self.finish(html)

    def _newer_than(self, shown: str) -> str | None:
        stamp = stamp_of(self.workspace)
        if stamp == shown or stamp.partition("-")[0] != shown.partition("-")[0]:
            return None
        return dashboard_view(self.workspace, self.workspace.root)["text/html"]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    adapt(server)
    server.contents_manager.register_pre_save_hook(keep_static_forms)
    route = url_path_join(server.base_url, "mcplings/dashboard")
    server.web_app.add_handlers(".*$", [(route, DashboardHandler, {"workspace": Workspace(Path(server.root_dir))})])
