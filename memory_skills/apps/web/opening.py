"""Opening the user's browser, without the token on a command line, where other users could read it."""

import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_skills.apps.web.templating import render

_START_SECONDS = 60


@contextmanager
def browser_at(address: str) -> Iterator[None]:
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
