"""A git remote that holds snapshots of the store's files. The private history, with its messages, never leaves."""

import io
import re
import tarfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.bullets import format_bullet
from memory_skills.store.change import Change
from memory_skills.store.description import refresh_description
from memory_skills.store.facts import NO_WORDS, PURGED, SUPERSEDED, Fact, ancestors, why_gone
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    PENDING_FILE,
    SCRATCH_FILE,
    is_document,
    is_own_file,
    procedure_files,
)
from memory_skills.store.files import read_bytes, touch
from memory_skills.store.git import checked_version, make_repository, private_git, private_git_bytes, remote_git
from memory_skills.store.history import MERGED
from memory_skills.store.layout import SYNCED, Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.settings import saved_settings
from memory_skills.store.store import Store
from memory_skills.store.team.merging import Files, merged_files
from memory_skills.store.team.overlay import facts_in
from memory_skills.text.secrets import redact

# What the remote had when last asked; the last snapshot that our files have taken in; the one being sent.
_FETCHED, _TAKEN_IN, _OUTGOING = "refs/sync/fetched", "refs/sync/base", "refs/sync/outgoing"


class Remote:
    def __init__(self, store: Store, url: str) -> None:
        self._store, self._url = store, url
        self._branch = _branch_of(store.layout)
        self._folder = store.layout.history  # the repository that holds the snapshots
        self._head = ""
        self._files: Files = {}

    def fetch(self) -> None:
        checked_version()
        history = self._store.layout.history
        for folder in (history, self._store.history.sha256_folder):
            for stale in folder.glob(".git/refs/sync/*.lock"):  # of a sync that was killed
                stale.unlink(missing_ok=True)
        try:
            if listed := remote_git(history, "ls-remote", "--", self._url, self._branch).split():
                self._folder = self._sha256_folder() if len(listed[0]) == 64 else history
                remote_git(self._folder, "fetch", "--no-tags", "--", self._url, f"+{self._branch}:{_FETCHED}")
                (self._folder / ".git" / "FETCH_HEAD").unlink(missing_ok=True)
        except MemskillsError as error:
            raise _failure(f"Cannot reach {self._url}", error) from None
        self._head = self._git("rev-parse", _FETCHED) if listed else ""
        self._files = _files_at(self._folder, self._head)

    def _sha256_folder(self) -> Path:
        make_repository(folder := self._store.history.sha256_folder)
        return folder

    def facts(self) -> list[Fact]:
        return [
            f for name, data in self._files.items() if not is_document(name) for f in MarkdownFile(data).facts(name)
        ]

    def newly_purged(self) -> set[str]:
        return _purged(self._files) - _purged(_files_at(self._store.layout.history, "HEAD"))

    def merge(self, admits: Callable[[str, bytes], bool] = lambda name, data: True) -> int:
        """Returns how many snapshots were new. The caller is `writing`."""
        layout, base = self._store.layout, self._base()
        self._store.history.commit("Update the memory")
        if not self._head or base == self._head:
            return 0
        names = (*layout.skill_files(), *procedure_files(layout.history), PENDING_FILE, FORGOTTEN_FILE)
        ours = {name: read_bytes(layout.path(name)) for name in names}
        merged, change = merged_files(_files_at(self._folder, base), ours, self._files), Change(subject=MERGED)
        merged = {name: data for name, data in merged.items() if admits(name, data)}
        for name in (name for name in merged if name.endswith("/SKILL.md") and merged[name] != self._files.get(name)):
            refresh_description(file := MarkdownFile(merged[name]), name)  # either side's may name a fact that has gone
            merged[name] = file.to_bytes()
        for name in (name for name in merged if merged[name] != ours.get(name, b"")):
            change.rewrite(name, ours.get(name, b""), merged[name])
        touch(layout.state / SYNCED)
        self._store.apply(change)
        if any(read_bytes(layout.path(name)) != merged[name] for name in change.rewrites):
            raise MemskillsError(
                "An editor saved a file during the merge. Nothing is lost: run `memskills sync` again."
            )
        self._git("update-ref", _TAKEN_IN, self._head)
        return int(self._git("rev-list", "--count", f"{base}..{self._head}" if base else self._head))

    def push(self) -> int | None:
        """Returns how many snapshots were sent, or None if another machine was quicker."""
        files = _without_the_users(self._store.layout, _files_at(self._store.layout.history, "HEAD"))
        if files == self._files:
            return 0
        # After a purge the branch starts anew, since every earlier snapshot may hold the text.
        starts_anew = bool(_purged(files) - _purged(self._files))
        self._snapshot(files, parent="" if starts_anew else self._head)
        options = ["--no-signed", *[f"--force-with-lease={self._branch}:{self._head}"] * starts_anew]
        try:
            remote_git(self._folder, "push", *options, "--", self._url, f"{_OUTGOING}:{self._branch}")
        except MemskillsError as error:
            # A remote without our branch has not shown its kind of ids yet.
            if "hash algorithm" in str(error) and self._folder == self._store.layout.history:
                self._folder = self._sha256_folder()
                return self.push()
            if re.search("fetch first|non-fast-forward|cannot lock ref|stale info", str(error)):
                return None
            raise _failure(f"{self._url} rejected the push", error) from None
        for name in (_TAKEN_IN, _FETCHED):
            self._git("update-ref", name, _OUTGOING)
        if starts_anew:
            with self._store.writing():
                self._store.history.drop_unreachable()
        return 1

    def _base(self) -> str:
        """What both sides had. Empty if they were begun apart, and then the merge keeps all that either has."""
        # Until the first snapshot, the remote holds the history that earlier releases pushed.
        for ours in (_TAKEN_IN, "HEAD") if self._head else ():
            with suppress(MemskillsError):
                return self._git("merge-base", ours, self._head)
        return ""

    def _snapshot(self, files: Files, parent: str) -> None:
        head = f"reset {_OUTGOING}\ncommit {_OUTGOING}\n"
        head += f"committer memskills <memskills@localhost> {int(time.time())} +0000\n"
        head += "data 4\nSync\n" + f"from {parent}\n" * bool(parent) + "deleteall\n"
        blobs = [
            b"M 100644 inline %b\ndata %d\n%b\n" % (name.encode(), len(data), data) for name, data in files.items()
        ]
        private_git_bytes(self._folder, "fast-import", "--quiet", "--force", data=b"".join([head.encode(), *blobs]))

    def _git(self, *arguments: str) -> str:
        return private_git(self._folder, *arguments).strip()


def _branch_of(layout: Layout) -> str:
    """Its own, so that one remote can hold a project's store and the user's, or all the users of an app."""
    if layout.is_of_app_user:
        return f"refs/heads/memskills-{layout.root.name.rpartition('-')[2]}"
    return "refs/heads/memskills-user" if layout.is_user_store else "refs/heads/memskills"


def _files_at(folder: Path, commit: str) -> dict[str, bytes]:
    if not commit:
        return {}
    archive = private_git_bytes(folder, "archive", "--format=tar", commit)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        members = [m for m in tar if m.isfile() and is_own_file(m.name) and m.name != SCRATCH_FILE]
        return {m.name: file.read() for m in members if "\n" not in m.name and (file := tar.extractfile(m))}


def remote_key(layout: Layout) -> str:
    """Earlier releases gave the user's store the first remote of any project, under `remote`. That was never named."""
    return "named_remote" if layout.is_user_store else "remote"


def remote_of(layout: Layout) -> str:
    return str(saved_settings(layout).get(remote_key(layout), ""))


def _purged(files: Files) -> set[str]:
    tombstones = MarkdownFile(files.get(FORGOTTEN_FILE, b"")).facts(FORGOTTEN_FILE)
    return {fact.id for fact in tombstones if why_gone(fact) == PURGED}


def _without_the_users(layout: Layout, files: Files) -> dict[str, bytes]:
    """A project's files quote the user's store where they overrule one of its facts, or propose a change to it."""
    if not (user := layout.user):
        return dict(files)
    theirs = [fact for name in (FORGOTTEN_FILE, *user.skill_files()) for fact in facts_in(user, name)]
    ids, texts, kept = {fact.id for fact in theirs}, {fact.text for fact in theirs} - {NO_WORDS}, {}
    replaced = {f.id: f.replaces for name, data in files.items() for f in MarkdownFile(data).facts(name)}
    ids |= {old for fact in theirs for old in ancestors(fact, replaced)}  # a fact that moved there left its past here
    for name, data in files.items():
        file = MarkdownFile(data)
        facts = [] if is_document(name) else file.facts(name)
        past = [fact for fact in facts if fact.status == SUPERSEDED and fact.id in ids]
        file.replace({fact.bullet: format_bullet(_without_words(fact)) for fact in past})
        is_list = name in (PENDING_FILE, FORGOTTEN_FILE)
        file.edit(
            {
                f.bullet
                for f in facts
                if is_list and (f.wanted_scope == "user" or f.text.removeprefix("Forget: ") in texts)
            }
        )
        kept[name] = file.to_bytes()
    return kept


def _without_words(fact: Fact) -> Fact:
    return Fact(fact.id, NO_WORDS, fact.category, fact.status, fact.time, (), fact.origin, fact.replaces, fact.until)


def _failure(what: str, error: MemskillsError) -> MemskillsError:
    return MemskillsError(redact(f"{what}:\n{error}\nNothing is lost. Run `memskills sync` again when that is mended."))
