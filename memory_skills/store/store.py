"""Every write to the memory: under the lock, whole even after a crash, and committed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from memory_skills.bundled import template_path
from memory_skills.errors import BusyError, MemskillsError, NoMemoryError
from memory_skills.store import reports
from memory_skills.store.cache import make_cache, read_entry, take_entry, write_entry
from memory_skills.store.change import Change
from memory_skills.store.description import has_broken_header, refresh_description, write_summary
from memory_skills.store.filenames import (
    CATEGORIES,
    DROP_IN,
    SCRATCH_FILE,
    SKILL_FOLDERS,
    drop_in_of,
    markdown_files,
    skill_file,
)
from memory_skills.store.files import (
    append_rows,
    make_private_folder,
    read_bytes,
    read_json,
    touch,
    write_atomically,
    write_json,
)
from memory_skills.store.git import exclude, is_tracked
from memory_skills.store.hand_edits import find_hand_edits
from memory_skills.store.history import CREATED, KEYWORDS_ONLY, History
from memory_skills.store.layout import COMMITTED, FORMAT, PRIVATE_SKILLS, Layout
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile, skeleton
from memory_skills.store.private_skills import keep_skills_private
from memory_skills.store.procedures import find_skill_edits, follow_copy, restore_skills
from memory_skills.store.renames import note_folder
from memory_skills.store.state import SOURCES, UNFINISHED, has_hand_edits

LOCK_SECONDS = 120
_HOOK_BYTES = 5_000_000
_HOOK_NEW_BYTES = 400_000
_DROP_IN_FILE = f"{DROP_IN}/SKILL.md"

COPY_MARKER = ".memskills-copy"


class Store:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.warnings: list[str] = []
        self._unfinished = layout.state / UNFINISHED

    @property
    def history(self) -> History:
        return History(self.layout)

    def reread(self) -> Layout:
        self.layout = self.layout.reread()
        return self.layout

    def create(self) -> None:
        """Make whatever is missing. Safe to repeat, and to race."""
        layout = self.layout
        if layout.exists():
            layout.check_format()
        if layout.state.is_symlink():
            raise MemskillsError(f"{layout.state} is a symlink, and private state must not lead elsewhere. Remove it.")
        make_private_folder(layout.state)
        if layout.is_without_init and not layout.exists():
            touch(layout.state / PRIVATE_SKILLS)
        with self.locked():
            self._keep_skills_private()
            self._exclude()
            self._restore_missing()
            if not layout.exists():
                write_atomically(layout.state / ".gitignore", b"*\n")
                write_atomically(layout.state / "id", os.urandom(16).hex().encode())
                note_folder(layout)
                self.history.commit(CREATED)
                write_atomically(layout.state / "format", f"{FORMAT}\n".encode())

    @contextmanager
    def locked(self, timeout: float = LOCK_SECONDS) -> Iterator[Layout]:
        # A memory that is kept elsewhere outlives its folder, and must not make that again.
        if not (self.layout.state.is_dir() and (self.layout.is_without_init or self.layout.root.is_dir())):
            raise NoMemoryError(f"The memory of {self.layout.root} has been moved or removed. Open it again.")
        with locked(self.layout.state / "write.lock", timeout):
            make_cache(self.layout)
            yield self.reread()

    @contextmanager
    def writing(self, timeout: float = LOCK_SECONDS) -> Iterator[Layout]:
        """Hold the write lock, with all that happened since the last commit accounted for. Gives the layout now."""
        with self.locked(timeout):
            self.layout.check_format()
            self._keep_skills_private()
            if self.layout.git_dir is None:
                self._exclude()
            self._restore_missing()
            if unfinished := read_json(self._unfinished):
                unfinished.pop("merged", None)  # a field of format 1 that is no longer used
                self._note_hand_edits(Change(**unfinished))
                self._carry_out(Change(**unfinished))
            self._unfinished.unlink(missing_ok=True)
            if has_hand_edits(self.layout):
                self.history.commit(self._note_hand_edits(Change()))
            edits, news = find_skill_edits(self.layout)
            if edits.lines:
                self.apply(edits)
                self.warnings += news
                reports.leave_warnings(self.layout, news)
            yield self.layout

    def catch_up(self, timeout: float = LOCK_SECONDS) -> None:
        """Finish an interrupted change, and commit hand edits."""
        with self.writing(timeout):
            pass

    def commit_hand_edits(self) -> None:
        """For a reader, who goes on if the store is busy or read-only."""
        with suppress(OSError, BusyError):
            if has_hand_edits(self.layout):
                self._keep_skills_private()
                self.catch_up(timeout=2)

    def commit_small_hand_edits(self) -> bool:
        """For a hook: False if there is too much to do, and BusyError rather than a wait."""
        self._keep_skills_private()
        history, committed = self.layout.history, read_json(self.layout.cache / COMMITTED)
        changed = [name for name, mark in self.layout.signatures().items() if mark != committed.get(name)]
        now = sum(self.layout.path(name).stat().st_size for name in changed)
        then = sum((history / name).stat().st_size for name in changed if (history / name).exists())
        if self._unfinished.exists() or now + then > _HOOK_BYTES or now - then > _HOOK_NEW_BYTES:
            return False
        self.catch_up(timeout=0)
        return True

    def apply(self, change: Change) -> None:
        """Make the change as one commit. The caller is `writing`."""
        self._spare_broken_files(change)
        # Written first, so that the next writer can finish what a killed one began.
        write_json(self._unfinished, asdict(change))
        self._carry_out(change)

    def broken_files(self) -> list[str]:
        names = map(skill_file, CATEGORIES)
        return [name for name in names if has_broken_header(MarkdownFile.read(self.layout.path(name)))]

    def _keep_skills_private(self) -> None:
        if warnings := keep_skills_private(self.reread()):
            self.warnings += warnings
            self.reread()

    def _spare_broken_files(self, change: Change) -> None:
        for name in self.broken_files():
            problem = f"The front matter of {self.layout.path(name)} is not valid YAML. Mend it by hand"
            if name in change.remove:
                raise MemskillsError(f"{problem}, then try again; nothing was changed.")
            if name in change.add:
                beside = name.replace("SKILL.md", "references/unfiled.md")
                change.add.setdefault(beside, []).extend(change.add.pop(name))
                self.warnings.append(f"{problem}. Until then new facts go to {beside}.")

    def _carry_out(self, change: Change) -> None:
        append_rows(self.layout.state / SOURCES, change.sources)
        touches_user = self._apply_to_user(change.for_user())
        for name in change.names:
            if name in change.rewrites:
                before, after = (text.encode("latin-1") for text in change.rewrites[name])
                follow_copy(self.layout, name, before, after)
                rewrite_file(self.layout, name, before, after)
            else:
                edit_file(self.layout, name, change)
        if change.names not in ([], [SCRATCH_FILE]) or touches_user:
            self.history.commit(change.message)
        self._unfinished.unlink(missing_ok=True)

    def _apply_to_user(self, change: Change) -> bool:
        """The project's history notes the commit, so that `undo` can find it."""
        if not (change.names and (user := self.layout.user)):
            return False
        store = Store(user)
        with store.writing():
            store.apply(change)
            self.history.note_user_commit(store.history.head())
        return True

    def _restore_missing(self) -> None:
        layout, missing = self.layout, missing_files(self.layout)
        if _DROP_IN_FILE in missing:  # an older memory has not excluded this name
            self._exclude()
        if missing:
            restore_skills(layout)
        for name, data in missing.items():
            write_file(self.layout, name, data)
        if restored := sorted({name.partition("/")[0] for name in missing if (layout.history / name).exists()}):
            self.warnings.append(f"Restored {', '.join(restored)} in {layout.skills} from the memory's history.")
        self._close_folders()

    def _exclude(self) -> None:
        layout = self.layout
        names = [name for name in SKILL_FOLDERS if name not in layout.private_folders]
        exclude(layout, [f".agents/skills/{drop_in_of(layout.skills) if name == DROP_IN else name}" for name in names])

    def _close_folders(self) -> None:
        """To other users. An editor may save a file with any mode, so it is the folder's that counts."""
        for folder in (
            self.layout.project_skills / name for name in SKILL_FOLDERS[1:] if name not in self.layout.private_folders
        ):
            with suppress(OSError):
                if sys.platform != "win32" and (mode := folder.stat().st_mode) & 0o077:
                    folder.chmod(mode & ~0o077)

    def _note_hand_edits(self, ours: Change) -> str:
        """A deleted line is forgotten. Returns the message for the commit."""
        change, news, with_secrets = find_hand_edits(self.layout, ours)
        self.warnings += [
            f"{self.layout.path(name)} holds a secret. It is masked when loaded; take it out of the file."
            for name in with_secrets
        ]
        for name in change.names:
            edit_file(self.layout, name, change)
        if change.lines:
            write_entry(self.layout, "keywords", {"are_due": True})
        # Also for the next session start, since it may be an agent that runs this command.
        self.warnings += news
        reports.leave_warnings(self.layout, news)
        return change.message


def missing_files(layout: Layout) -> dict[str, bytes]:
    """By name, in the order in which to write them."""
    missing = {}
    if not os.path.lexists(layout.skills / drop_in_of(layout.skills)):
        missing[_DROP_IN_FILE] = read_bytes(template_path(_DROP_IN_FILE))
    for name in map(skill_file, CATEGORIES):
        if layout.path(name).exists():
            continue
        references = name.replace("SKILL.md", "references/")
        for other in markdown_files(layout.history):
            if other.startswith(references) and not layout.path(other).exists():
                missing[other] = read_bytes(layout.history / other)
        # Last, because once it is there, a file that is still missing counts as deleted on purpose.
        missing[name] = read_bytes(layout.history / name) or skeleton(name)
    return missing


def edit_file(layout: Layout, name: str, change: Change) -> None:
    path, gone = layout.path(name), set(change.remove.get(name, []))
    while True:
        before = read_bytes(path)
        file = MarkdownFile(before or skeleton(name))
        file.replace(dict(_pairs(change.reworded.get(name, []))))
        for anchor, lines in _pairs(change.restored.get(name, [])):
            file.insert_after(anchor, lines)
        file.edit(gone, [bullet for bullet in change.add.get(name, []) if bullet not in gone])
        if name in change.summaries:
            write_summary(file, change.summaries[name])
        if name.endswith("/SKILL.md"):
            refresh_description(file, name)
        after = file.to_bytes()
        # An editor takes no lock, and may have saved meanwhile.
        if read_bytes(path) == before:
            break
    if after != before:
        write_file(layout, name, after)
    _update_copies(layout, name, after)


def _pairs(flat: list[str]) -> list[tuple[str, str]]:
    return list(zip(flat[::2], flat[1::2], strict=True))


def rewrite_file(layout: Layout, name: str, expected: bytes, data: bytes) -> None:
    path = layout.path(name)
    if read_bytes(path) != expected:
        return  # done before a crash, or edited since
    if data:
        write_file(layout, name, data)
    else:
        path.unlink(missing_ok=True)
    _update_copies(layout, name, data)


def write_file(layout: Layout, name: str, data: bytes) -> None:
    if not layout.is_private(name):
        layout.project_skills.mkdir(parents=True, exist_ok=True)  # shared with other skills, so with the usual mode
    write_atomically(layout.path(name), data)


def _update_copies(layout: Layout, name: str, data: bytes) -> None:
    # Where symlinks are unavailable, a host's folder holds copies.
    if name.partition("/")[0] in layout.shared:
        return
    for marker in layout.checkout.glob(f".*/skills/{name.partition('/')[0]}/{COPY_MARKER}"):
        if marker.resolve() != marker or is_tracked(layout.checkout, str(marker)):
            continue
        write_atomically(marker.parent.parent / name, data)


def refresh_descriptions(store: Store, *, always: bool = False) -> None:
    """Bring the keywords up to date with hand edits. The caller is `writing`."""
    if always or read_entry(store.layout, "keywords"):
        for category in CATEGORIES:
            edit_file(store.layout, skill_file(category), Change())
        store.history.commit(KEYWORDS_ONLY)
        take_entry(store.layout, "keywords")
