"""A Jupyter Server extension, which an open dashboard asks for itself anew, or for practice (dashboard.js)."""

import asyncio
from pathlib import Path

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web

from mcplings.base.errors import McplingsError, UsageError
from mcplings.notebook.dashboard import dashboard_view, stamp_of
from mcplings.notebook.lab import adapt
from mcplings.notebook.saving import keep_static_forms
from mcplings.study.practice import begin_practice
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
        if stamp_of(self.workspace) == shown or not _is_of(self.workspace, shown):
            return None
        return dashboard_view(self.workspace, self.workspace.root)["text/html"]


class PracticeHandler(JupyterHandler):
    def initialize(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @web.authenticated
    async def post(self) -> None:
        try:
            if not _is_of(self.workspace, self.get_query_argument("stamp")):
                raise UsageError("This dashboard is of another folder than the one that JupyterLab was started in.")
            family, seed = self.get_query_argument("family"), self.get_query_argument("seed", "")
            begun = await asyncio.to_thread(begin_practice, self.workspace, family, int(seed) if seed else None)
        except McplingsError as error:
            self.set_status(409)
            await self.finish({"message": str(error)})
            return
        await self.finish({"path": begun.exercise.lesson.exercise_notebook})


def _is_of(workspace: Workspace, stamp: str) -> bool:
    return stamp_of(workspace).partition("-")[0] == stamp.partition("-")[0]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    adapt(server)
    server.contents_manager.register_pre_save_hook(keep_static_forms)
    for name, handler in (("dashboard", DashboardHandler), ("practice", PracticeHandler)):
        route = url_path_join(server.base_url, "mcplings", name)
        server.web_app.add_handlers(".*$", [(route, handler, {"workspace": Workspace(Path(server.root_dir))})])
