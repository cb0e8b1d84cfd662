"""The `Memory` class: the one door to a project's memory, for programs and for the command line."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeVar

from memory_skills.capture import pause
from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.journal import Journal
from memory_skills.capture.messages import Message, clean
from memory_skills.capture.objects import ObjectReader
from memory_skills.capture.repeats import unseen
from memory_skills.doctor import Report, diagnose
from memory_skills.errors import BusyError, MemskillsError
from memory_skills.health import Status, missing_hooks, read_status
from memory_skills.imports.importer import Outcome, import_paths
from memory_skills.ingest import read_turns
from memory_skills.learn import by_hand, review
from memory_skills.learn.classifier import Plan
from memory_skills.learn.consolidate import consolidate, preview, silent
from memory_skills.learn.deep import plan_deep
from memory_skills.learn.purge import Purged, purge, without_purged, without_purged_bullets
from memory_skills.learn.scope import SCOPES, in_scope
from memory_skills.learn.summarizer import Progress
from memory_skills.past import Past, read_past
from memory_skills.recall.brief import BRIEF_CHARS, brief
from memory_skills.recall.index import Index
from memory_skills.recall.loader import PROMPT_CHARS, Session, load
from memory_skills.recall.page import Context
from memory_skills.recall.search import Explanation, explain, list_facts, search, search_recaps
from memory_skills.recall.sync import with_index
from memory_skills.store.facts import ACTIVE, Fact, moment_of
from memory_skills.store.guests import for_first_write, move_in
from memory_skills.store.history import Commit
from memory_skills.store.layout import Layout, locate
from memory_skills.store.publishing import publish, revive
from memory_skills.store.remote import Synced, sync
from memory_skills.store.status import has_hand_edits, summary
from memory_skills.store.store import LOCK_SECONDS, Store

Result = TypeVar("Result")


@dataclass(frozen=True)
class Recorded:
    added: int
    repeated: int  # already in the journal
    problems: list[str]


@dataclass(frozen=True)
class Consolidated:
    counts: dict[str, int]
    changes: list[str]

    @property
    def summary(self) -> str:
        return summary(self.counts) or "nothing new"


def _unrecorded(messages: list[Message], index: Index) -> list[Message]:
    return unseen(messages, index.sightings)


class Memory:
    def __init__(self, layout: Layout) -> None:
        """Use `Memory.init` or `Memory.open`."""
        self._layout = layout
        self._store = Store(layout)

    @classmethod
    def init(cls, path: str | PathLike[str] = ".") -> "Memory":
        """Create the project's memory, or open it. Installs no hooks."""
        if not Path(path).is_dir():
            raise MemskillsError(f"{path} is not a folder. Create the project's folder first.")
        memory = cls(move_in(Path(path)))
        memory._store.create()
        return memory

    @classmethod
    def open(cls, path: str | PathLike[str] = ".", *, create: bool = False) -> "Memory":
        """With `create`, a missing memory is made; after `init --user`, outside the project."""
        layout = for_first_write(Path(path)) if create else locate(Path(path))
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
    def warnings(self) -> list[str]:
        """What the user should know about the calls made so far, such as a file that was restored."""
        warnings = list(dict.fromkeys(self._store.warnings))
        return warnings + missing_hooks(self._layout) if warnings else []

    def record(self, messages: Iterable[Mapping[str, object]]) -> Recorded:
        """Add messages to the journal. Starts no process. A malformed message is an error, and none is added."""
        parsed, reader = [], ObjectReader()
        for number, row in enumerate(messages, 1):
            try:
                parsed.append(reader.read(row))
            except MemskillsError as error:
                raise MemskillsError(f"Message {number}: {error}. Nothing was recorded.") from None
        return self._record([message for message in parsed if message], [])

    def ingest(self, data: bytes, name: str = "input") -> Recorded:
        """Record a transcript or JSON Lines of messages. A malformed line is reported, and the rest is kept."""
        reading = read_turns(data, name)
        self._store.warnings += reading.warnings
        return self._record(reading.messages, reading.problems)

    def past_turns(self) -> Past:
        """What the hosts' earlier sessions of this project hold that is not yet recorded."""
        return read_past(self._layout, lambda messages: self._read(partial(_unrecorded, messages)))

    def record_past(self, past: Past) -> Recorded:
        return self._record(sorted(past.messages, key=lambda message: moment_of(message.time)), past.problems)

    def import_files(self, paths: Iterable[str | PathLike[str]]) -> list[Outcome]:
        """Bring in other tools' memory files, folders and exports. Says of each file what became of it."""
        return import_paths(self._store, map(Path, paths))

    def consolidate(
        self, *, dry_run: bool = False, deep: bool = False, share: bool = True, progress: Progress = silent
    ) -> Consolidated:
        """Learn from what is queued. `deep` then tidies the whole store; `share` writes the tracked files, if any."""
        plan = (preview if dry_run else consolidate)(self._store, progress)
        counts, changes = Counter(plan.counts), plan.change.lines
        if deep:
            plan = self._read(lambda index: plan_deep(index, progress)) if dry_run else self._tidy(progress)
            counts, changes = counts + plan.counts, changes + plan.change.lines
        if share and not dry_run and self._layout.shared:
            with self._store.writing():
                counts += Counter(shared=publish(self._store))
            with_index(self._layout, lambda index: None)
        return Consolidated(dict(counts), changes)

    def _tidy(self, progress: Progress) -> Plan:
        with self._store.writing():
            plan = with_index(self._layout, lambda index: plan_deep(index, progress))
            plan.change.subject = f"Tidy the whole memory: {summary(plan.counts)}"
            self._store.apply(plan.change)
            self._store.fit_files()
        return plan

    def sync(self, url: str | None = None) -> Synced:
        """Pull, merge and push this store's history. The remote is remembered."""
        synced = sync(self._store, url, partial(without_purged_bullets, self._layout))
        with self._store.writing():
            self._store.fit_files()
        return synced

    def brief(self, max_chars: int = BRIEF_CHARS, now: datetime | None = None) -> Context:
        today = now.date() if now else date.today()
        return self._read(lambda index: brief(index, self._layout, max_chars, today, Session()))

    def load(self, prompt: str, max_chars: int = PROMPT_CHARS, now: datetime | None = None) -> Context:
        today = now.date() if now else date.today()
        return self._read(lambda index: load(index, self._layout, clean(prompt), max_chars, today, Session()))

    def facts(self, category: str | None = None, status: str = ACTIVE, as_of: date | None = None) -> list[Fact]:
        """Newest first. With `as_of`, those that held on that day."""
        by_hand.check_category(category)
        return self._read(lambda index: list_facts(index, category, status, as_of))

    def search(self, query: str, limit: int = 20) -> list[Fact]:
        """Best first, pending and superseded facts included; then recaps of sessions."""
        return self._read(
            lambda index: (search(index, query, limit) + search_recaps(index, self._layout, query))[:limit]
        )

    def add(
        self,
        text: str,
        category: str | None = None,
        tags: Iterable[str] = (),
        *,
        agent: bool = False,
        scope: str | None = None,
    ) -> Fact:
        """Store a fact, or carry out a correction in plain words. What needs approval comes back `pending`."""
        if pause.is_paused(self._layout):
            raise MemskillsError(pause.PAUSED)
        self._check_scope(scope)
        note = by_hand.drafted(text, category, tags, "agent" if agent else "user")
        return by_hand.add(self._store, note.with_extra("scope", scope or ""))

    def move(self, fact_id: str, category: str | None = None, scope: str | None = None) -> Fact:
        """To another category, or between the scopes `project` and `user`."""
        by_hand.check_category(category)
        self._check_scope(scope)

        def moved(fact: Fact) -> Fact:
            fact = fact._replace(category=category or fact.category)
            return fact if scope in (None, fact.scope) else in_scope(fact, str(scope))

        return by_hand.change_in_place(self._store, fact_id, "Move", moved)

    def pin(self, fact_id: str, *, pinned: bool = True) -> Fact:
        """A pinned fact opens every brief."""
        verb, mark = ("Pin", "yes") if pinned else ("Unpin", "")
        return by_hand.change_in_place(self._store, fact_id, verb, lambda fact: fact.with_extra("pin", mark))

    def _check_scope(self, scope: str | None) -> None:
        if scope not in (None, *SCOPES):
            raise MemskillsError(f"There is no scope {scope!r}. Choose one of {', '.join(SCOPES)}.")
        if scope == "user" and not self._layout.user:
            raise MemskillsError("There is no user store. Create it with `memskills init --user`.")

    def update(self, fact_id: str, text: str, tags: Iterable[str] | None = None, *, agent: bool = False) -> Fact:
        """Supersede a fact. An agent's change to the user's word comes back with the status `pending`."""
        if pause.is_paused(self._layout):
            raise MemskillsError(pause.PAUSED)

        def draft(old: Fact) -> Fact:
            return by_hand.drafted(text, old.category, old.tags if tags is None else tags, "agent" if agent else "user")

        return by_hand.update(self._store, fact_id, draft)

    def forget(self, fact_id: str) -> Fact:
        return by_hand.forget(self._store, fact_id)

    def purge(self, fact_id: str) -> Purged:
        """Forget a fact, and remove its text from the journal, the index and the history. It cannot be undone."""
        return purge(self._store, fact_id)

    def pause(self) -> None:
        pause.pause(self._layout)

    def resume(self) -> None:
        pause.resume(self._layout)

    def approve(self, facts: Sequence[Fact], wording: str | None = None) -> list[Fact]:
        """Make pending facts active, unless one has changed since it was read. `forget` rejects one."""
        if wording is not None and len(facts) != 1:
            raise MemskillsError("A new wording is for one fact. Approve the others separately.")
        return review.approve(self._store, facts, wording)

    def why(self, fact_id: str) -> Explanation:
        return self._read(lambda index: explain(index, self._store, by_hand.find(index, fact_id)))

    def log(self, limit: int | None = None, *, patch: bool = False) -> list[Commit]:
        self._commit_hand_edits()
        return self._store.history.log(limit, patch=patch)

    def undo(self) -> Commit:
        """Revert the last change, and return it."""
        with self._store.writing():
            commit = self._store.undo()
            if self._layout.shared:
                revive(self._store)
            return commit

    def status(self) -> Status:
        return self._read(lambda index: read_status(index, self._store))

    def doctor(self, *, fix: bool = False) -> Report:
        self._commit_hand_edits()
        return diagnose(self._store, fix=fix)

    def _record(self, messages: list[Message], problems: list[str]) -> Recorded:
        if pause.is_paused(self._layout):
            self._store.warnings.append(pause.PAUSED)
            return Recorded(0, 0, problems)
        self._commit_hand_edits()
        journal = Journal(self._layout)
        messages = without_purged(self._layout, pause.outside_pauses(self._layout, messages))
        allowed = read_guidance(self._layout).allowed
        messages = [message._replace(content=kept) for message in messages if (kept := allowed(message.content))]
        with journal.locked(LOCK_SECONDS):
            fresh = with_index(self._layout, partial(_unrecorded, messages))
            journal.append(fresh)
        with_index(self._layout, lambda index: None)  # now, because a hook indexes only a few turns
        return Recorded(len(fresh), len(messages) - len(fresh), problems)

    def _read(self, use: Callable[[Index], Result]) -> Result:
        self._commit_hand_edits()
        return with_index(self._layout, use)

    def _commit_hand_edits(self) -> None:
        try:
            if has_hand_edits(self._layout):
                self._store.keep_apart_from_repository()
                with self._store.writing(timeout=2):
                    pass
        except (OSError, BusyError):
            pass  # reading works in a read-only or busy store too
