"""The private git repository, whose working tree is a copy of the skill files as last committed."""

import io
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import get_args

from memory_skills.errors import MemskillsError, NotFoundError
from memory_skills.lean import NamedTuple
from memory_skills.store.change import Verb
from memory_skills.store.filenames import OF_USER, markdown_files
from memory_skills.store.files import (
    MISSING,
    decode,
    make_private_folder,
    move_into_place,
    read_bytes,
    read_json,
    write_atomically,
    write_json,
)
from memory_skills.store.git import SHA256, checked_version, has_git, make_repository, private_git, private_git_bytes
from memory_skills.store.layout import COMMITTED, Layout
from memory_skills.store.locating import note_project
from memory_skills.store.reports import clear_failure, record_failure
from memory_skills.text.secrets import redact

KEYWORDS_ONLY = "Refresh the keywords"
FILED_BY_TOPIC = "Move facts to topic files"
REVIVED = "Bring back what the tracked files had retired"
PUBLISHED = "Note what the tracked files hold"
CREATED = "Create the memory"
MERGED = "Merge what another machine learned"
HID_PURGED = "Hide a purged fact"
USER_COMMIT = "user-commit"
_LOOSE_OBJECTS = 1024
_USER_NOTE = rf"(?ms)^diff --git a/{USER_COMMIT} .*^\+([0-9a-f]{{40}}).*"  # the last file of a patch, by its name

Versions = dict[str, tuple[bytes, bytes]]


class Commit(NamedTuple):
    id: str
    time: str
    subject: str
    body: str
    patch: str = ""
    agents: tuple[str, ...] = ()  # the hosts to which its facts were said
    is_undone: bool = False

    @property
    def changes(self) -> list[tuple[str, str]]:
        """A verb and the fact's text, for each fact that it names."""
        lines = (line.partition(": ") for line in self.body.splitlines() or [self.subject])
        return [(verb, text) for verb, _, text in lines if verb in get_args(Verb)]

    @property
    def is_upkeep(self) -> bool:
        """It only follows from another commit, and is not undone by itself."""
        return self.subject in (KEYWORDS_ONLY, FILED_BY_TOPIC, REVIVED, PUBLISHED, HID_PURGED, CREATED)


class History:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._folder = layout.history
        # git cannot mix the two kinds of ids, so the snapshots of a SHA-256 remote have a repository of their own.
        self.sha256_folder = layout.history / ".git" / SHA256

    def commit(self, message: str) -> None:
        """Commit the files as they stand. The caller holds the write lock."""
        signatures = self._copy_in()
        if has_git():
            try:
                self._commit(message)
            except MemskillsError:
                self._retry(message)
        write_json(self._layout.cache / COMMITTED, signatures, durable=False)

    def head(self) -> str:
        return self._git("rev-parse", "HEAD").strip() if has_git() else ""

    def note_user_commit(self, commit: str) -> None:
        write_atomically(self._folder / USER_COMMIT, commit.encode(), durable=False)
        note_project(self._layout)

    def log(self, limit: int | None = None, *, patch: bool = False, start: str | None = None) -> list[Commit]:
        if start is not None and not self.has(start):
            raise NotFoundError(f"The memory has no commit {start!r}. `memskills log` shows the ids.")
        options = [f"--max-count={-1 if limit is None else limit}", "--format=%x00%h%x00%aI%x00%s%x00%b%x00"]
        options += ["--patch", "--unified=0", "--no-renames"] if patch else []
        fields = self._git("log", "--first-parent", *options, start or "HEAD", "--").split("\0")[1:]
        undone = self._undone()
        return [
            Commit(
                key,
                time,
                subject,
                re.sub(r"(?m)^(?:Agents|Undoes): .*", "", body).strip(),
                re.sub(_USER_NOTE, self._user_patch, diff),
                tuple(" ".join(re.findall(r"(?m)^Agents: (.*)", body)).split()),
                key in undone,
            )
            for key, time, subject, body, diff in (map(str.strip, fields[n : n + 5]) for n in range(0, len(fields), 5))
        ]

    def _undone(self) -> set[str]:
        """An undo names its commit by distance, since a purge changes every id."""
        found = self._git("log", "--first-parent", "--grep=^Undoes: ", "--format=%x00%h %b").split("\0")[1:]
        line = self._git("log", "--first-parent", "--format=%h").split() if found else []
        undone: set[str] = set()
        for commit, _, body in (each.partition(" ") for each in found):
            place = line.index(commit) + int(re.findall(r"(?m)^Undoes: (\d+)", body)[-1])
            undone.update(line[place : place + 1] if commit not in undone else [])
        return undone

    def distance(self, commit: Commit) -> int:
        """How many commits it will lie behind the next one."""
        return int(self._git("rev-list", "--first-parent", "--count", f"{commit.id}..HEAD")) + 1

    def _user_patch(self, note: re.Match[str]) -> str:
        """The change in the user's store, in place of the note that names it."""
        user = self._layout.user
        if not user or not History(user).has(note[1]):
            return ""
        prefixes = [f"--src-prefix=a/{OF_USER}", f"--dst-prefix=b/{OF_USER}"]
        return private_git(user.history, "show", "--format=", "--unified=0", *prefixes, note[1])

    def has(self, commit: str) -> bool:
        if not re.fullmatch("[0-9a-f]{4,64}", commit):
            return False
        try:
            self._git("merge-base", "--is-ancestor", commit, "HEAD")
        except MemskillsError:
            return False
        return True

    def mentions(self, fact_id: str) -> bool:
        return has_git() and bool(self._git("log", "--max-count=1", "--format=%h", f"-S<!-- {fact_id}"))

    def last_change(self) -> Commit | None:
        """The caller holds the write lock."""
        # What a failed commit left behind is the last change, and must not be reverted along with an earlier one.
        self._commit("Update the memory")
        return next((commit for commit in self.log(100) if not commit.is_upkeep), None)

    def versions(self, first: str, last: str) -> Versions:
        """The files that these commits and those between them changed, before and after. Empty is missing."""
        fields = self._git("diff", "--name-status", "--no-renames", "-z", f"{first}^", last).split("\0")
        return {
            name: (
                b"" if kind == "A" else self._blob(f"{first}^", name),
                b"" if kind == "D" else self._blob(last, name),
            )
            for kind, name in zip(fields[::2], fields[1::2], strict=False)
        }

    def _blob(self, commit: str, name: str) -> bytes:
        return private_git_bytes(self._folder, "cat-file", "blob", f"{commit}:{name}")

    def pack(self) -> None:
        """Each commit stores whole files until they are packed. The caller holds the write lock."""
        # Objects spread evenly over 256 folders, so one folder tells how many there are.
        if len(list(self._folder.glob(".git/objects/17/*"))) >= _LOOSE_OBJECTS // 256:
            with suppress(MemskillsError):
                for folder in self._repositories():
                    private_git(folder, "gc", "--quiet")

    def is_sound(self) -> bool:
        checked_version()  # or a git that is too old would have a good history set aside
        try:
            self._git("fsck", "--no-dangling")
            self._git("rev-parse", "--verify", "HEAD")
        except (MemskillsError, *MISSING):
            return False
        return True

    def restart(self) -> None:
        """Set a damaged repository aside, and begin a new one from the files as they stand."""
        if (self._folder / ".git").exists():
            move_into_place(self._folder / ".git", self._layout.state / f"damaged-history-{os.urandom(3).hex()}")
        self.commit(CREATED)

    def rewrite(self, scrub: Callable[[bytes], bytes], rename: Callable[[bytes], bytes] = bytes) -> None:
        """Pass every file version and commit message through `scrub`, and drop the objects that they were in."""
        self._prepare()
        for folder in self._repositories():
            stream = io.BytesIO(private_git_bytes(folder, "fast-export", "--all"))
            pieces = []
            for line in stream:
                data = scrub(stream.read(int(line[5:]))) if line.startswith(b"data ") else None
                line = rename(line) if line.startswith((b"M ", b"D ")) else line
                pieces.append(line if data is None else b"data %d\n%b" % (len(data), data))
            private_git_bytes(folder, "fast-import", "--quiet", "--force", data=b"".join(pieces))
        self._git("read-tree", "HEAD")
        self.drop_unreachable()

    def drop_unreachable(self) -> None:
        for folder in self._repositories():
            private_git(folder, "reflog", "expire", "--expire=now", "--all")
            private_git(folder, "gc", "--quiet", "--prune=now")
        (self._folder / ".git" / "COMMIT_EDITMSG").unlink(missing_ok=True)

    def _repositories(self) -> list[Path]:
        return [self._folder, *[self.sha256_folder] * (self.sha256_folder / ".git" / "HEAD").exists()]

    def _commit(self, message: str) -> None:
        self._prepare()
        if self._git("add", "--all", "--verbose") or self._git("status", "--porcelain"):
            private_git(self._folder, "commit", "--quiet", "--file=-", message=redact(message))
        clear_failure(self._layout, "history")

    def _retry(self, message: str) -> None:
        """A killed writer's git may still have been running. Failing that, the facts matter more than their history."""
        time.sleep(0.2)
        (self._folder / ".git" / "index").unlink(missing_ok=True)
        try:
            self._commit(message)
        except MemskillsError as error:
            record_failure(self._layout, "history", str(error))

    def _git(self, *arguments: str) -> str:
        return private_git(self._folder, *arguments)

    def _prepare(self) -> None:
        repository = self._folder / ".git"
        make_private_folder(self._folder)
        # Only the holder of the write lock changes this repository, so a git lock is a killed process's.
        for stale in [*repository.glob("*.lock"), *repository.glob("refs/*/*.lock"), repository / "MERGE_HEAD"]:
            stale.unlink(missing_ok=True)
        if not (repository / "info" / "exclude").is_file():
            make_repository(self._folder)
            write_atomically(repository / "info" / "exclude", b".*.tmp\n")

    def _copy_in(self) -> dict[str, str]:
        signatures = self._layout.signatures()
        for name in set(markdown_files(self._folder)) - signatures.keys():
            # A whole skill that has just vanished is restored from this copy.
            if f"{name.partition('/')[0]}/SKILL.md" in signatures:
                (self._folder / name).unlink()
        known = read_json(self._layout.cache / COMMITTED)
        names = (n for n, mark in signatures.items() if mark != known.get(n) or not (self._folder / n).exists())
        committed = {name: read_bytes(self._folder / name) for name in names}
        # Of all these files, so that a line which only moves to a topic file is not searched again.
        checked = {line for data in committed.values() for line in decode(data).splitlines()}
        for name, before in committed.items():
            if (data := read_bytes(self._layout.path(name))) != before:
                write_atomically(self._folder / name, _without_secrets(data, checked), durable=False)
        return signatures


def _without_secrets(data: bytes, checked: set[str]) -> bytes:
    text = decode(data)
    fresh = "\n".join(line for line in text.splitlines() if line not in checked)
    # Where most of it is new, a look at that part first would only double the work.
    if 2 * len(fresh) < len(text) and redact(fresh) == fresh:
        return data
    return data if (masked := redact(text)) == text else masked.encode()
