"""Listening on loopback."""

import os
import secrets
import signal
import socket
from contextlib import nullcontext
from pathlib import Path

import uvicorn

from memory_skills.apps.web.app import build_app
from memory_skills.apps.web.guard import Guard
from memory_skills.apps.web.opening import browser_at
from memory_skills.errors import MemskillsError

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
        # An access log would hold the token, and what was searched for.
        config = uvicorn.Config(
            self._app, log_level="error", access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up, as after Ctrl+C
        with browser_at(self.address) if open_browser else nullcontext():
            uvicorn.Server(config).run([self._socket])
