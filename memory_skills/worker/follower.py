"""The steps of `memskills watch`: what the hooks would do, for editors and for agents that have none."""

import time
from collections.abc import Callable
from pathlib import Path

from memory_skills.capture.record import Recorded
from memory_skills.capture.transcripts import past_sessions
from memory_skills.consolidate import Consolidated, take_notes
from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, host_named
from memory_skills.recall.indexing import refresh_index
from memory_skills.store.filenames import SKILL_FOLDERS
from memory_skills.store.layout import Layout
from memory_skills.store.settings import is_disabled, read_settings
from memory_skills.store.state import has_hand_edits, has_more_to_learn
from memory_skills.store.store import Store, refresh_descriptions


class Follower:
    """What changed is read off the files, so it may be asked to look at any time, and its own writes are no work."""

    def __init__(
        self,
        layout: Layout,
        ingest: Callable[[bytes, str], Recorded],
        consolidate: Callable[[], Consolidated],
        tell: Callable[[str], None],
    ) -> None:
        self._store, self._ingest, self._consolidate, self._tell = Store(layout), ingest, consolidate, tell
        self._signatures: dict[str, str] = {}
        self._versions = {each.name: each.version for _, each in past_sessions(layout, [])}
        # On the monotonic clock: when to look again even if nothing has changed, since it is time to consolidate.
        self.idle_at = time.monotonic() if has_more_to_learn(layout) else None

    def folders(self) -> list[Path]:
        """Those in which a change is a reason to look. They need not exist."""
        skills = {self._store.layout.home_of(folder) for folder in SKILL_FOLDERS}
        return [*skills, *(host_named(name).transcript_folder() for name in HOSTS)]

    def look(self) -> None:
        self._store.reread()
        for step in (self._follow_edits, self._follow_transcripts, self._consolidate_if_idle):
            try:
                step()
            except (MemskillsError, OSError, ValueError) as error:
                self._tell(f"Problem: {error}")

    def _follow_edits(self) -> None:
        # Taken first, so that a save in the midst of this is seen next time.
        seen, self._signatures = self._signatures, self._store.layout.signatures()
        if seen != self._signatures:
            is_by_hand = has_hand_edits(self._store.layout)
            with self._store.writing():
                refresh_descriptions(self._store, always=True)
            refresh_index(self._store.layout)
            for line in ["Committed a hand edit."] * is_by_hand + self._store.warnings:
                self._tell(line)
            self._store.warnings.clear()

    def _follow_transcripts(self) -> None:
        added = 0
        for host, transcript in past_sessions(self._store.layout, []) if not is_disabled() else ():
            if self._versions.get(transcript.name) != transcript.version:
                self._versions[transcript.name] = transcript.version
                if count := self._ingest(transcript.read(), transcript.name).added:
                    self._tell(f"Recorded {count} from {host}.")
                    added += count
        if added:
            self.idle_at = time.monotonic() + read_settings(self._store.layout).idle_seconds
            take_notes(self._store)

    def _consolidate_if_idle(self) -> None:
        if self.idle_at is not None and time.monotonic() >= self.idle_at:
            self.idle_at = None
            self._tell(f"Consolidated: {self._consolidate().summary}.")
