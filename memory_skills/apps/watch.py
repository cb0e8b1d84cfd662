"""`memskills watch`: waiting for the file system's events, which only say that it is time to look."""

import queue
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

from memory_skills.memory import Memory

_SETTLE_SECONDS, _MAX_SETTLE_SECONDS = 0.5, 3  # an editor saves in several steps
_RESCAN_SECONDS = 60  # a folder that was made anew sends no events


class _Alarm(FileSystemEventHandler):
    def __init__(self) -> None:
        self.rings: queue.SimpleQueue[None] = queue.SimpleQueue()

    def on_any_event(self, event: FileSystemEvent) -> None:
        # Reading a file is an event too, and reading a database touches its shared memory.
        is_read = event.event_type in ("opened", "closed", "closed_no_write") or str(event.src_path).endswith("-shm")
        if not is_read and not (event.is_directory and event.event_type == "modified"):
            self.rings.put(None)


class Watcher:
    def __init__(self, memory: Memory, tell: Callable[[str], None]) -> None:
        self._memory, self._tell = memory, tell
        self._follower, self._alarm = memory.follower(tell), _Alarm()
        self._observer: BaseObserver | None = None
        self._watched: dict[Path, int] = {}

    def run(self) -> None:
        self._observe()
        self._tell(f"Watching {self._memory.path} and the agents' transcripts. Ctrl-C stops.")
        while True:
            self._follower.look()
            self._wait()
            self._observe()

    def _wait(self) -> None:
        idle_at = self._follower.idle_at
        left = _RESCAN_SECONDS if idle_at is None else idle_at - time.monotonic()
        with suppress(queue.Empty):
            self._alarm.rings.get(timeout=min(max(left, 0), _RESCAN_SECONDS))
            deadline = time.monotonic() + _MAX_SETTLE_SECONDS
            while time.monotonic() < deadline:
                self._alarm.rings.get(timeout=_SETTLE_SECONDS)

    def _observe(self) -> None:
        """A folder that is not there yet is waited for in the nearest one above it."""
        wanted = self._follower.folders()
        nearest = {next(path for path in (folder, *folder.parents) if path.is_dir()) for folder in wanted}
        if (folders := {folder: folder.stat().st_ino for folder in nearest}) == self._watched:
            return
        if self._observer:
            self._observer.stop()
        for kind in (Observer, PollingObserver):
            self._observer = kind()
            try:
                for folder in folders:
                    self._observer.schedule(self._alarm, str(folder), recursive=folder in wanted)
                self._observer.start()
                self._watched = folders
                return
            except OSError:  # the system's limit of watches is reached
                self._observer.stop()
