"""The `Memory` class: the one door to a project's memory, for programs and for all of `apps`."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from memory_skills import app_users
from memory_skills.capture import pause
from memory_skills.capture.given import read_messages
from memory_skills.capture.guidance import given_guidance
from memory_skills.capture.record import Recorded, record
from memory_skills.capture.transcripts import Past, read_past, read_turns
from memory_skills.consolidate import Consolidated, consolidate_now, publish_now, rehearse
from memory_skills.edit import review
from memory_skills.edit.add import add, check_kept_whole, cut_from, drafted, would_forget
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
from memory_skills.edit.forget import forget, restore
from memory_skills.edit.imports.export import export_memory
from memory_skills.edit.imports.importer import Outcome, import_paths
from memory_skills.edit.lookup import find_any
from memory_skills.edit.procedures import SkillDraft, approve_skill, pending_skills, reject_skill
from memory_skills.edit.purge import Purged, finish_purge, purge
from memory_skills.edit.sync import Synced, sync
from memory_skills.edit.undo import undo
from memory_skills.edit.update import change_in_place, marked_shared, moved, update
from memory_skills.errors import BusyError, MemskillsError
from memory_skills.health.doctor import Report, diagnose
from memory_skills.health.status import Queue, Status, missing_hooks, read_queue, read_status
from memory_skills.lean import replace
from memory_skills.learn.engine import Progress, silent
from memory_skills.learn.scope import SCOPES
from memory_skills.project.opening import init_for_program, open_store, reopened
from memory_skills.recall.brief import BRIEF_CHARS, brief
from memory_skills.recall.browse import Listing, browse
from memory_skills.recall.code.check import check_code
from memory_skills.recall.context import PROMPT_CHARS, Context, Session, code_marks
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.recall.loader import load
from memory_skills.recall.search import Explanation, explain, list_facts, search, search_history, search_recaps
from memory_skills.store.change import Verb
from memory_skills.store.facts import ACTIVE, PENDING, Fact, Note, moment_of
from memory_skills.store.history import Commit
from memory_skills.store.journal import session_name
from memory_skills.store.layout import AppChoices, Layout
from memory_skills.store.store import Store
from memory_skills.store.team.publishing import unpublished
from memory_skills.store.team.shareable import is_shared
from memory_skills.store.team.stale_edits import check_team_files
from memory_skills.text.cleaning import clean
from memory_skills.text.plain import digest
from memory_skills.worker.follower import Follower

if TYPE_CHECKING:
    from memory_skills.conversation import Conversation
    from memory_skills.project.project import Project

Result = TypeVar("Result")
Facts = str | Fact | Iterable[str | Fact]


class Memory:
    def __init__(self, store: Store) -> None:
        """Use `Memory.init` or `Memory.open`."""
        self._opened = store
        self._app_user: app_users.AppUser | None = None

    @property
    def _store(self) -> Store:
        if self._app_user:  # who must never fall back on the project around their folder
            self._app_user.check_in(self._opened)
        else:
            self._opened = reopened(self._opened)
        return self._opened

    @property
    def _layout(self) -> Layout:
        return self._store.layout

    @classmethod
    def init(cls, path: str | PathLike[str] = ".") -> "Memory":
        """Create the project's memory, or open it. Installs no hooks."""
        return cls(init_for_program(as_folder(path)))

    @classmethod
    def open(cls, path: str | PathLike[str] = ".", *, create: bool = False) -> "Memory":
        """With `create`, a missing memory is made; after `init --user`, outside the project."""
        memory = cls(open_store(as_folder(path) if create else Path(path), create=create))
        memory._finish_purge()
        return memory

    @classmethod
    def for_user(
        cls,
        root: str | PathLike[str],
        user_id: app_users.UserId,
        *,
        model: str | None = None,
        api_base: str | None = None,
        remember: Iterable[str] = (),
        never_record: Iterable[str] = (),
    ) -> "Memory":
        """The memory of one user of an app. It is made on first use, so this call never waits."""
        name = app_users.user_id_of(user_id)
        chosen = AppChoices(model or "", api_base or "", tuple(as_tags(remember)), tuple(as_tags(never_record)))
        given_guidance(chosen.remember, chosen.never_record)
        memory = cls(Store(app_users.layout_for(Path(root), name)._replace(chosen=chosen)))
        memory._app_user = app_users.AppUser(name)
        return memory

    @staticmethod
    def users(root: str | PathLike[str]) -> list[str]:
        return app_users.list_users(Path(root))

    @staticmethod
    def erase_user(root: str | PathLike[str], user_id: app_users.UserId) -> bool:
        """Delete all that is kept of the user, for good. Returns whether there was a memory."""
        return app_users.erase(Path(root), app_users.user_id_of(user_id))

    @staticmethod
    def find(path: str | PathLike[str] = ".") -> "Project":
        """Private. The project around a folder, for the commands that work before it has a memory."""
        from memory_skills.project.project import Project  # which brings in the libraries of the model engines

        return Project(Path(path))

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
    def has_team(self) -> bool:
        """Whether the project has had `init --share`."""
        return bool(self._layout.shared)

    @property
    def is_paused(self) -> bool:
        return pause.is_paused(self._layout)

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the calls made so far, such as a file that was restored."""
        warnings = list(dict.fromkeys(self._store.warnings))
        # Whatever took the files away may have taken the hooks too.
        return (warnings + missing_hooks(self._layout)) if warnings else []

    def record(self, messages: object) -> Recorded:
        """Add messages to the journal. Starts no worker. A malformed message is an error, and none is added."""
        return record(self._store, read_messages(messages), [])

    def conversation(self, session: str | None = None) -> "Conversation":
        """One chat. Under the name of an earlier one, it goes on where that was."""
        from memory_skills.conversation import Conversation  # asyncio is slow to import

        name = uuid.uuid4().hex if session is None else str(session)
        # Two names that the journal would cut or mask alike are still two chats.
        return Conversation(self._catch_up, name if session_name(name) == name else f"chat {digest(name)}")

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

    def export(self, *, user: bool = False) -> bytes:
        """The whole memory as one file, which `import_files` reads. With `user`, the user's store too."""
        return export_memory(self._store, user=user)

    def consolidate(
        self, *, dry_run: bool = False, deep: bool = False, share: bool = True, progress: Progress = silent
    ) -> Consolidated:
        """Learn from what is queued. `deep` then cleans up the whole store; `share` writes any tracked files."""
        self._finish_purge()
        if dry_run:
            return rehearse(self._store, progress, deep=deep)
        return consolidate_now(self._store, progress, deep=deep, share=share)

    def publish(self) -> Consolidated:
        """The last step of `consolidate` alone: bring the repository's shared files up to date."""
        return publish_now(self._store)

    def sync(self, url: str | None = None) -> Synced:
        """Pull, merge and push this store's files. The remote is remembered."""
        self._catch_up()
        return sync(self._store, url)

    def brief(self, max_chars: int = BRIEF_CHARS, now: date | None = None) -> Context:
        today = as_day(now or date.today())
        self._check_code()
        return self._read(lambda index: brief(index, self._layout, max_chars, today, Session()))

    def load(self, prompt: str, max_chars: int = PROMPT_CHARS, now: date | None = None) -> Context:
        today = as_day(now or date.today())
        self._check_code()
        return self._read(lambda index: load(index, self._layout, clean(prompt), max_chars, today, Session()))

    def facts(self, category: str | None = None, status: str = ACTIVE, as_of: date | str | None = None) -> list[Fact]:
        """Newest first. With `as_of`, those that held on that day."""
        check_category(category)
        return self._read(
            lambda index: list_facts(index, self._layout, category, status, as_day(as_of) if as_of else None)
        )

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

    def search_history(self, query: str, limit: int = 20, *, pasted: bool = True) -> list[Fact]:
        """Sentences from the journal, with the category `said`. Without `pasted`, only what a speaker typed."""
        check_counts(limit)
        return self._read(lambda index: search_history(index, self._layout, query, limit, pasted=pasted))

    def code_marks(self) -> dict[str, str]:
        """By a fact's id: "no longer in the code", or the new name of a file that it names."""
        self._check_code()
        return code_marks(self._layout)

    def add(
        self,
        text: str,
        category: str | None = None,
        tags: Iterable[str] | None = None,
        *,
        agent: bool = False,
        scope: str | None = None,
        verbatim: bool = False,
    ) -> Fact:
        """Store a fact, or carry out a correction in plain words. What needs approval comes back `pending`."""
        self._check_not_paused()
        self._check_store_for(scope)
        if verbatim:
            check_kept_whole(text)
        note = drafted(text, category, as_tags(tags or ()) or None, "agent" if agent else "user")
        fact = add(self._store, replace(note, wanted_scope=scope or ""), verbatim=verbatim)
        self._store.warnings += cut_from(text)
        return fact

    def would_forget(self, text: str) -> list[Fact]:
        """What `add` would delete, if the text is a request to forget."""
        self._catch_up()
        return would_forget(self._layout, drafted(text, None, (), "user"))

    def update(
        self,
        fact: str | Fact,
        text: str,
        category: str | None = None,
        tags: Iterable[str] | None = None,
        *,
        agent: bool = False,
        scope: str | None = None,
        verbatim: bool = False,
    ) -> Fact:
        """New words supersede the fact. An agent's change to the user's word comes back `pending`."""
        self._check_not_paused()
        self._check_store_for(scope)
        if verbatim:
            check_kept_whole(text)

        def draft(old: Fact) -> Note:
            kept = (old.tags or None) if tags is None else as_tags(tags)
            return drafted(text, category or old.category, kept, "agent" if agent else "user")

        updated = update(self._store, fact, draft, scope)
        self._store.warnings += cut_from(text)
        return updated

    def move(self, fact: str | Fact, category: str | None = None, scope: str | None = None) -> Fact:
        """To another category, or between the scopes `project` and `user`."""
        return self.move_many([fact], category, scope)[0]

    def move_many(self, facts: Facts, category: str | None = None, scope: str | None = None) -> list[Fact]:
        check_category(category)
        self._check_store_for(scope)
        return change_in_place(self._store, as_facts(facts), "Move", lambda old: moved(old, category, scope))

    def pin(self, fact: str | Fact, *, pinned: bool = True) -> Fact:
        """A pinned fact opens every brief."""
        verb: Verb = "Pin" if pinned else "Unpin"
        return change_in_place(self._store, [fact], verb, lambda old: replace(old, is_pinned=pinned))[0]

    def share(self, facts: Facts, shared: bool = True) -> list[Fact]:
        """Send facts to the team, or keep them from it, whatever their category. `consolidate` writes the files."""
        verb: Verb = "Share" if shared else "Unshare"
        changed = change_in_place(self._store, as_facts(facts), verb, lambda old: marked_shared(old, shared))
        if shared and not self.has_team:
            self._store.warnings.append("Nothing goes to a team until you run `memskills init --share`.")
        return changed

    def is_shared(self, fact: Fact) -> bool:
        """Whether it is in the repository's files, or goes there at the next `consolidate`."""
        return is_shared(self._layout, fact, self._layout.shared)

    def to_share(self, categories: Iterable[str] = ()) -> list[Fact]:
        """What the next `consolidate` would newly write to the repository, also if these categories were shared."""
        self._catch_up()
        return unpublished(self._layout, {*self._layout.shared, *(f"memory-{name}" for name in categories)})

    def forget(self, fact: str | Fact, *, agent: bool = False) -> Fact:
        """An agent's request to forget the user's word comes back `pending`."""
        return forget(self._store, [fact], by_agent=agent)[0]

    def forget_many(self, facts: Facts) -> list[Fact]:
        return forget(self._store, as_facts(facts))

    def restore(self, facts: Facts) -> list[Fact]:
        """Bring back what was forgotten, undone or superseded. What was rejected goes back to review."""
        return restore(self._store, as_facts(facts))

    def purge(self, fact: str | Fact) -> Purged:
        """Remove a fact and its earlier versions from the files, journal, index and history. It cannot be undone."""
        return purge(self._store, fact)

    def pause(self) -> None:
        pause.pause(self._layout)

    def resume(self) -> None:
        pause.resume(self._layout)

    def pending(self) -> list[Explanation]:
        """What waits for the user's approval, oldest first."""
        return self._read(lambda index: explain(index, self._layout, index.facts(PENDING, oldest_first=True)))

    def approve(self, facts: Facts, wording: str | None = None) -> list[Fact]:
        """Make pending facts active, unless one has changed since it was read."""
        chosen = as_facts(facts)
        if wording is not None and len(chosen) != 1:
            raise MemskillsError("A new wording is for one fact. Approve the others separately.")
        return review.approve(self._store, chosen, wording)

    def reject(self, facts: Facts) -> list[Fact]:
        return review.reject(self._store, as_facts(facts))

    def pending_skills(self) -> list[SkillDraft]:
        """The skills, and changes to skills, that wait for the user's approval."""
        self._finish_purge()
        return pending_skills(self._store)

    def approve_skill(self, draft: str | SkillDraft) -> SkillDraft:
        """Write it among the project's skills, unless it or the skill has changed since it was read."""
        return approve_skill(self._store, draft)

    def reject_skill(self, draft: str | SkillDraft) -> SkillDraft:
        return reject_skill(self._store, draft)

    def why(self, fact: str | Fact) -> Explanation:
        """A fact with its source quotes and its chain of corrections."""
        return self._read(lambda index: explain(index, self._layout, [find_any(index, fact)])[0])

    def log(self, limit: int | None = None, *, patch: bool = False, start: str | None = None) -> list[Commit]:
        """Newest first, from the commit `start` if one is named."""
        self._catch_up()
        return self._store.history.log(limit, patch=patch, start=start)

    def undo(self, commit_id: str | None = None) -> Commit:
        """Revert the last change, or an earlier one whose facts have not changed since. Returns it."""
        return undo(self._store, commit_id)

    def queue(self) -> Queue:
        """The part of `status` that is quick at any size."""
        return self._read(lambda index: read_queue(index, self._layout))

    def status(self) -> Status:
        return self._read(lambda index: read_status(index, self._store))

    def doctor(self, *, fix: bool = False, calls_model: bool = True) -> Report:
        self._catch_up()
        return diagnose(self._store, fix=fix, calls_model=calls_model)

    def follower(self, tell: Callable[[str], None]) -> Follower:
        """Private. What `watch` does each time that it looks."""
        return Follower(self._layout, self.ingest, lambda: self.consolidate(share=False), tell)

    def _check_not_paused(self) -> None:
        if self.is_paused:
            raise MemskillsError(pause.PAUSED)

    def _check_store_for(self, scope: str | None) -> None:
        check_scope(scope)
        if scope and scope not in self.scopes:
            raise MemskillsError("An app's user has only one scope. Leave it out." if self._app_user else NO_USER_STORE)

    def _finish_purge(self) -> None:
        """A reader goes on if the store is busy or read-only."""
        with suppress(OSError, BusyError):
            finish_purge(self._store, timeout=2)

    def _catch_up(self) -> Store:
        self._finish_purge()
        store = self._store
        store.commit_hand_edits()
        with suppress(OSError, BusyError):
            check_team_files(store, timeout=2)
        return store

    def _check_code(self) -> None:
        """Without hooks, no worker does it."""
        self._store.commit_hand_edits()
        check_code(self._layout, only_if_stale=True)

    def _read(self, use: Callable[[Index], Result]) -> Result:
        return with_index(self._catch_up().layout, use)
