"""Serves a web application from a notebook, where `mcp.run()` would never give the cell back."""

import socket
import threading

import uvicorn
from starlette.types import ASGIApp


class LocalServer:
    """One address on loopback, at which `serve` puts one application after another."""

    def __init__(self) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._running: tuple[uvicorn.Server, threading.Thread] | None = None
        self._address = self._socket.getsockname()
        self.url = f"http://127.0.0.1:{self._address[1]}"

    def serve(self, app: ASGIApp) -> None:
        """Serve it in the background, in place of the one before."""
        self.close()
        # A new socket, since Windows ties one for good to the first event loop that accepts on it.
        self._socket = socket.create_server(self._address)
        config = uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=1, ws="none")
        server = uvicorn.Server(config)
        # uvicorn closes the socket that it is given, so it gets a copy.
        thread = threading.Thread(target=server.run, args=([self._socket.dup()],), daemon=True)
        thread.start()
        while not server.started:
            thread.join(0.01)
            if not thread.is_alive():
                raise RuntimeError("The application failed as it started.")
        self._running = server, thread

    def close(self) -> None:
        if self._running:
            server, thread = self._running
            self._running, server.should_exit = None, True
            thread.join()
        self._socket.close()
