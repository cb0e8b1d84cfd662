"""`memskills watch`: what the hooks would do, for editors and for agents that have none."""

import queue
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

from memory_skills.capture.transcripts import past_sessions
from memory_skills.consolidate import take_notes
from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, host_named
from memory_skills.memory import Memory
from memory_skills.recall.indexing import refresh_index
from memory_skills.store.filenames import SKILL_FOLDERS
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout
from memory_skills.store.settings import is_disabled, read_settings
from memory_skills.store.state import has_hand_edits, has_notes
from memory_skills.store.store import Store, refresh_descriptions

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
    """An event only says that it is time to look. What changed is read off the files, so our own writes are no work."""

    def __init__(self, memory: Memory, layout: Layout, tell: Callable[[str], None]) -> None:
        self._memory, self._layout, self._tell = memory, layout, tell
        self._store, self._alarm = Store(layout), _Alarm()
        self._observer: BaseObserver | None = None
        self._signatures: dict[str, str] = {}
        self._watched: dict[Path, int] = {}
        self._versions = {each.name: each.version for _, each in past_sessions(layout, [])}
        self._idle_at = time.monotonic() if Journal(layout).has_queue() or has_notes(layout) else None

    def run(self) -> None:
        self._observe()
        self._tell(f"Watching {self._layout.skills} and the agents' transcripts. Ctrl-C stops.")
        while True:
            self._layout = self._store.reread()
            for step in (self._follow_edits, self._follow_transcripts, self._consolidate_if_idle):
                try:
                    step()
                except (MemskillsError, OSError, ValueError) as error:
                    self._tell(f"Problem: {error}")
            self._wait()
            self._observe()

    def _wait(self) -> None:
        left = _RESCAN_SECONDS if self._idle_at is None else self._idle_at - time.monotonic()
        with suppress(queue.Empty):
            self._alarm.rings.get(timeout=min(max(left, 0), _RESCAN_SECONDS))
            deadline = time.monotonic() + _MAX_SETTLE_SECONDS
            while time.monotonic() < deadline:
                self._alarm.rings.get(timeout=_SETTLE_SECONDS)

    def _observe(self) -> None:
        """A folder that is not there yet is waited for in the nearest one above it."""
        wanted = [
            *{self._layout.home_of(folder) for folder in SKILL_FOLDERS},
            *(host_named(name).transcript_folder() for name in HOSTS),
        ]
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

    def _follow_edits(self) -> None:
        # Taken first, so that a save in the midst of this is seen next time.
        seen, self._signatures = self._signatures, self._layout.signatures()
        if seen != self._signatures:
            is_by_hand = has_hand_edits(self._layout)
            with self._store.writing():
                refresh_descriptions(self._store, always=True)
            refresh_index(self._layout)
            for line in ["Committed a hand edit."] * is_by_hand + self._store.warnings:
                self._tell(line)
            self._store.warnings.clear()

    def _follow_transcripts(self) -> None:
        added = 0
        for host, transcript in past_sessions(self._layout, []) if not is_disabled() else ():
            if self._versions.get(transcript.name) != transcript.version:
                self._versions[transcript.name] = transcript.version
                if count := self._memory.ingest(transcript.read(), transcript.name).added:
                    self._tell(f"Recorded {count} from {host}.")
                    added += count
        if added:
            self._idle_at = time.monotonic() + read_settings(self._layout).idle_seconds
            take_notes(self._store)

    def _consolidate_if_idle(self) -> None:
        if self._idle_at is not None and time.monotonic() >= self._idle_at:
            self._idle_at = None
            self._tell(f"Consolidated: {self._memory.consolidate(share=False).summary}.")
