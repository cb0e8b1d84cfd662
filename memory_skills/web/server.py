"""Listening on loopback, and opening the user's browser."""

import os
import secrets
import socket
import sys
import threading
import webbrowser
from pathlib import Path

import uvicorn

from memory_skills.errors import MemskillsError
from memory_skills.web.app import build_app
from memory_skills.web.guard import Guard

_LOOPBACK = "127.0.0.1"


class Server:
    def __init__(self, project: Path, port: int) -> None:
        """The port is taken at once, so the address works as soon as it is printed."""
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            raise MemskillsError(
                f"Cannot listen on port {port}: {cause}. Choose another, or leave --port out."
            ) from None
        # Without this, a short answer waits 40 ms for the acknowledgement of its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(32)
        self._app = Guard(build_app(project), port, token)
        self.address = f"http://{_LOOPBACK}:{port}/?token={token}"

    def run(self, *, open_browser: bool) -> None:
        if open_browser and _has_browser():
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[self.address], daemon=True).start()
        # An access log would hold the token, and what was searched for.
        config = uvicorn.Config(
            self._app, log_level="error", access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        uvicorn.Server(config).run([self._socket])


def _has_browser() -> bool:
    """Without a display, Python would start a text browser in the server's own terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
