"""Listening on loopback, and opening the user's browser there."""

import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import uvicorn

from memory_skills.apps.web.guard import Guard
from memory_skills.apps.web.routes import build_app
from memory_skills.apps.web.templating import render
from memory_skills.errors import MemskillsError

_LOOPBACK = "127.0.0.1"

_START_SECONDS = 60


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
        server = uvicorn.Server(config)
        # From now on, since an interrupt while the event loop is being built would end in a traceback.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        with _browser_at(self.address) if open_browser else nullcontext():
            server.run([self._socket])


@contextmanager
def _browser_at(address: str) -> Iterator[None]:
    """Without the token on a command line, where other users could read it."""
    if not os.environ.get("BROWSER") and sys.platform in ("darwin", "win32"):
        _open(address)  # through a pipe or a system call; a file might open in an editor there
        yield
    elif any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
        with _file_leading_to(address) as path:
            _open(path.as_uri())
            yield
    else:  # Python would start a text browser in the server's own terminal
        yield


def _open(address: str) -> None:
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


@contextmanager
def _file_leading_to(address: str) -> Iterator[Path]:
    """Only its owner can read it."""
    # A browser from a snap has a /tmp of its own, and sees no hidden folder.
    is_confined = any(Path("/snap/bin", name).exists() for name in ("firefox", "chromium", "brave", "opera"))
    handle, name = tempfile.mkstemp(".html", "memskills-", Path.home() if is_confined else None)
    with open(handle, "w", encoding="utf-8") as file:
        file.write(render("opening.html", address=address))
    timer = threading.Timer(_START_SECONDS, Path(name).unlink, [True])
    timer.start()
    try:
        yield Path(name)
    finally:
        timer.cancel()
        Path(name).unlink(missing_ok=True)
