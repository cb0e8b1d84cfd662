"""The `Memory` class: the one door to a project's memory, for programs and for the command line."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeVar

from memory_skills.capture import pause
from memory_skills.capture.messages import clean
from memory_skills.capture.purged import without_purged_bullets
from memory_skills.checkup.doctor import Report, diagnose
from memory_skills.checkup.health import Queue, Status, missing_hooks, read_queue, read_status
from memory_skills.edit import direct, review
from memory_skills.edit.arguments import (
    NO_USER_STORE,
    as_day,
    as_facts,
    as_folder,
    as_tags,
    check_category,
    check_counts,
    check_scope,
)
from memory_skills.edit.lookup import find
from memory_skills.edit.purge import Purged, purge
from memory_skills.edit.undo import undo
from memory_skills.edit.update import update
from memory_skills.errors import MemskillsError
from memory_skills.imports.exporting import export_memory
from memory_skills.imports.importer import Outcome, import_paths
from memory_skills.learn.progress import Progress, silent
from memory_skills.learn.scope import SCOPES
from memory_skills.recall.brief import BRIEF_CHARS, brief
from memory_skills.recall.browse import Listing, browse
from memory_skills.recall.context import Context
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.recall.loader import PROMPT_CHARS, Session, load
from memory_skills.recall.search import Explanation, explain, list_facts, search, search_recaps
from memory_skills.store.facts import ACTIVE, PENDING, Fact, moment_of
from memory_skills.store.guests import for_first_write, move_in
from memory_skills.store.history import Commit
from memory_skills.store.layout import Layout, locate
from memory_skills.store.remote import Synced, sync
from memory_skills.store.store import Store
from memory_skills.store.upkeep import fit_files
from memory_skills.transcripts.past import Past, read_past
from memory_skills.transcripts.reading import read_turns
from memory_skills.transcripts.recording import Recorded, read_messages, record
from memory_skills.work.on_request import Consolidated, consolidate_now, rehearse

Result = TypeVar("Result")


class Memory:
    def __init__(self, layout: Layout) -> None:
        """Use `Memory.init` or `Memory.open`."""
        self._layout = layout
        self._store = Store(layout)

    @classmethod
    def init(cls, path: str | PathLike[str] = ".") -> "Memory":
        """Create the project's memory, or open it. Installs no hooks."""
        memory = cls(move_in(as_folder(path)))
        memory._store.create()
        return memory

    @classmethod
    def open(cls, path: str | PathLike[str] = ".", *, create: bool = False) -> "Memory":
        """With `create`, a missing memory is made; after `init --user`, outside the project."""
        layout = for_first_write(as_folder(path)) if create else locate(Path(path))
        memory = cls(layout)
        if create:
            memory._store.create()
        layout.check_format()
        return memory

    @property
    def path(self) -> Path:
        """The folder that holds the skill folders."""
        return self._layout.skills

    @property
    def project(self) -> Path:
        return self._layout.root

    @property
    def scopes(self) -> tuple[str, ...]:
        """With `user` once there is a user store."""
        return SCOPES if self._layout.user else SCOPES[:1]

    @property
    def is_paused(self) -> bool:
        return pause.is_paused(self._layout)

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the calls made so far, such as a file that was restored."""
        warnings = list(dict.fromkeys(self._store.warnings))
        # Whatever took the files away may have taken the hooks too.
        return (warnings + missing_hooks(self._layout)) if warnings else []

    def record(self, messages: Iterable[Mapping[str, object]]) -> Recorded:
        """Add messages to the journal. Starts no worker. A malformed message is an error, and none is added."""
        return record(self._store, read_messages(messages), [])

    def ingest(self, data: bytes, name: str = "input") -> Recorded:
        """Record a transcript or JSON Lines of messages. A malformed line is reported, and the rest is kept."""
        reading = read_turns(data, name)
        self._store.warnings += reading.warnings
        return record(self._store, reading.messages, reading.problems)

    def past_turns(self) -> Past:
        """What the hosts' earlier sessions of this project hold that is not yet recorded."""
        return read_past(self._layout)

    def record_past(self, past: Past) -> Recorded:
        return record(self._store, sorted(past.messages, key=lambda message: moment_of(message.time)), past.problems)

    def import_files(self, paths: str | PathLike[str] | Iterable[str | PathLike[str]]) -> list[Outcome]:
        """Bring in other tools' memory files, folders and exports. Says of each file what became of it."""
        self._check_not_paused()
        return import_paths(self._store, map(Path, [paths] if isinstance(paths, str | PathLike) else paths))

    def export(self) -> bytes:
        """The whole memory as one file, which `import_files` reads."""
        return export_memory(self._store)

    def consolidate(
        self, *, dry_run: bool = False, deep: bool = False, share: bool = True, progress: Progress = silent
    ) -> Consolidated:
        """Learn from what is queued. `deep` then cleans up the whole store; `share` writes any tracked files."""
        if dry_run:
            return rehearse(self._store, progress, deep=deep)
        return consolidate_now(self._store, progress, deep=deep, share=share)

    def sync(self, url: str | None = None) -> Synced:
        """Pull, merge and push this store's history. The remote is remembered."""
        synced = sync(self._store, url, partial(without_purged_bullets, self._layout))
        with self._store.writing():
            fit_files(self._store)
        return synced

    def brief(self, max_chars: int = BRIEF_CHARS, now: date | None = None) -> Context:
        today = as_day(now or date.today())
        return self._read(lambda index: brief(index, self._layout, max_chars, today, Session()))

    def load(self, prompt: str, max_chars: int = PROMPT_CHARS, now: date | None = None) -> Context:
        today = as_day(now or date.today())
        return self._read(lambda index: load(index, self._layout, clean(prompt), max_chars, today, Session()))

    def facts(self, category: str | None = None, status: str = ACTIVE, as_of: date | str | None = None) -> list[Fact]:
        """Newest first. With `as_of`, those that held on that day."""
        check_category(category)
        return self._read(lambda index: list_facts(index, category, status, as_day(as_of) if as_of else None))

    def browse(
        self,
        query: str = "",
        *,
        status: str = ACTIVE,
        pinned: bool = False,
        category: str | None = None,
        topic: str | None = None,
        tag: str | None = None,
        scope: str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> Listing:
        """One page of the facts that pass every filter and have every word of `query`, even half typed."""
        check_category(category)
        check_scope(scope)
        check_counts(offset, limit)
        filters = {"category": category, "topic": topic, "tag": tag, "scope": scope}
        chosen, page = {name: value for name, value in filters.items() if value}, slice(offset, offset + limit)
        return self._read(lambda index: browse(index, self._layout, query, status, pinned, chosen, page))

    def search(self, query: str, limit: int = 20) -> list[Fact]:
        """Best first, pending and superseded facts included; then recaps of sessions."""
        check_counts(limit)
        return self._read(
            lambda index: (search(index, query, limit) + search_recaps(index, self._layout, query))[:limit]
        )

    def add(
        self,
        text: str,
        category: str | None = None,
        tags: Iterable[str] | None = None,
        *,
        agent: bool = False,
        scope: str | None = None,
    ) -> Fact:
        """Store a fact, or carry out a correction in plain words. What needs approval comes back `pending`."""
        self._check_not_paused()
        self._check_store_for(scope)
        note = direct.drafted(text, category, as_tags(tags or ()) or None, "agent" if agent else "user")
        return direct.add(self._store, note.with_extra("scope", scope or ""))

    def update(
        self,
        fact: str | Fact,
        text: str,
        category: str | None = None,
        tags: Iterable[str] | None = None,
        *,
        agent: bool = False,
        scope: str | None = None,
    ) -> Fact:
        """New words supersede the fact. An agent's change to the user's word comes back `pending`."""
        self._check_not_paused()
        self._check_store_for(scope)

        def draft(old: Fact) -> Fact:
            kept = (old.tags or None) if tags is None else as_tags(tags)
            return direct.drafted(text, category or old.category, kept, "agent" if agent else "user")

        return update(self._store, fact, draft, scope)

    def move(self, fact: str | Fact, category: str | None = None, scope: str | None = None) -> Fact:
        """To another category, or between the scopes `project` and `user`."""
        check_category(category)
        self._check_store_for(scope)
        return direct.change_in_place(self._store, fact, "Move", lambda old: direct.moved(old, category, scope))

    def pin(self, fact: str | Fact, *, pinned: bool = True) -> Fact:
        """A pinned fact opens every brief."""
        mark = "yes" if pinned else ""
        return direct.change_in_place(
            self._store, fact, "Pin" if pinned else "Unpin", lambda old: old.with_extra("pin", mark)
        )

    def forget(self, fact: str | Fact) -> Fact:
        return direct.forget(self._store, [fact])[0]

    def purge(self, fact: str | Fact) -> Purged:
        """Forget a fact, and remove its text from the journal, the index and the history. It cannot be undone."""
        return purge(self._store, fact)

    def pause(self) -> None:
        pause.pause(self._layout)

    def resume(self) -> None:
        pause.resume(self._layout)

    def pending(self) -> list[Explanation]:
        """What waits for the user's approval, oldest first."""
        return self._read(lambda index: explain(index, self._layout, index.facts(PENDING, oldest_first=True)))

    def approve(self, facts: str | Fact | Iterable[str | Fact], wording: str | None = None) -> list[Fact]:
        """Make pending facts active, unless one has changed since it was read."""
        chosen = as_facts(facts)
        if wording is not None and len(chosen) != 1:
            raise MemskillsError("A new wording is for one fact. Approve the others separately.")
        return review.approve(self._store, chosen, wording)

    def reject(self, facts: str | Fact | Iterable[str | Fact]) -> list[Fact]:
        return review.reject(self._store, as_facts(facts))

    def why(self, fact: str | Fact) -> Explanation:
        """A fact with its source quotes and its chain of corrections."""
        return self._read(lambda index: explain(index, self._layout, [find(index, fact)])[0])

    def log(self, limit: int | None = None, *, patch: bool = False, start: str | None = None) -> list[Commit]:
        """Newest first, from the commit `start` if one is named."""
        self._store.commit_hand_edits()
        return self._store.history.log(limit, patch=patch, start=start)

    def undo(self, commit_id: str | None = None) -> Commit:
        """Revert the last change, or an earlier one whose facts have not changed since. Returns it."""
        return undo(self._store, commit_id)

    def queue(self) -> Queue:
        """The part of `status` that is quick at any size."""
        return self._read(lambda index: read_queue(index, self._layout))

    def status(self) -> Status:
        return self._read(lambda index: read_status(index, self._store))

    def doctor(self, *, fix: bool = False) -> Report:
        self._store.commit_hand_edits()
        return diagnose(self._store, fix=fix)

    def _check_not_paused(self) -> None:
        if self.is_paused:
            raise MemskillsError(pause.PAUSED)

    def _check_store_for(self, scope: str | None) -> None:
        check_scope(scope)
        if scope and scope not in self.scopes:
            raise MemskillsError(NO_USER_STORE)

    def _read(self, use: Callable[[Index], Result]) -> Result:
        self._store.commit_hand_edits()
        return with_index(self._layout, use)
