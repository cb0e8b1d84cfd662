"""Calling the worker from a hook, without waiting for it."""

import os
import sys

from memory_skills.store.cache import BOUNDARY, CODE, TURN, make_cache
from memory_skills.store.files import touch
from memory_skills.store.layout import Layout
from memory_skills.store.lock import is_locked
from memory_skills.store.state import WORKER_LOCK


def is_called(layout: Layout) -> bool:
    return any((layout.cache / call).exists() for call in (TURN, BOUNDARY, CODE))


def is_working(layout: Layout) -> bool:
    return is_called(layout) or is_locked(layout.state / WORKER_LOCK)


def wake_worker(layout: Layout, call: str) -> None:
    make_cache(layout)
    touch(layout.cache / call)
    if is_locked(layout.state / WORKER_LOCK):
        return
    # -P keeps a project's own json.py from being imported in place of the real one.
    command = [sys.executable, "-P", "-m", "memory_skills.worker", str(layout.checkout)]
    if sys.platform == "win32":
        import subprocess

        null, flags = subprocess.DEVNULL, subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, creationflags=flags, cwd=layout.root.anchor)
    elif os.fork() == 0:
        _become_worker(command)


if sys.platform != "win32":

    def _become_worker(command: list[str]) -> None:
        """Leave the host's session and pipes, so that it neither waits for the worker nor kills it."""
        try:
            os.setsid()
            null = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(null, stream)
            if os.fork() == 0:
                os.closerange(3, 256)
                os.chdir("/")
                os.nice(5)
                os.execv(command[0], command)
        finally:
            os._exit(0)
