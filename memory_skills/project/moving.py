"""Moving a memory, or making one of two. It is whole in one place or the other, whenever the process is killed."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from memory_skills.capture.purged import without_purged_bullets
from memory_skills.errors import BusyError, MemskillsError
from memory_skills.hosts.install import agents
from memory_skills.project.rejoining import rejoin
from memory_skills.store.cache import BOUNDARY, make_cache
from memory_skills.store.change import Change
from memory_skills.store.filenames import (
    DROP_IN,
    FORGOTTEN_FILE,
    FORMER_DROP_IN,
    PENDING_FILE,
    SCRATCH_FILE,
    SKILL_FOLDERS,
)
from memory_skills.store.files import (
    append_rows,
    make_private_folder,
    move_into_place,
    read_bytes,
    read_rows,
    remove_tree,
    touch,
    write_atomically,
    write_json,
)
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout
from memory_skills.store.locating import locate, memory_above, note_project, place_of, superproject_of, without_init
from memory_skills.store.lock import is_locked, locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.private_skills import is_detached, is_staged, make_private
from memory_skills.store.renames import DRAFT, has_content, is_same_folder, mark_of, note_folder, noted_folder
from memory_skills.store.settings import saved_settings
from memory_skills.store.state import LEARN_LOCK, MOVED_FROM, SOURCES, WORKER_LOCK
from memory_skills.store.store import Store
from memory_skills.store.team.merging import merged_files

_LOCKS = ("worker.lock", LEARN_LOCK, "write.lock", "journal.lock", "segments.lock")


def move(source: Layout, target: Layout, timeout: float) -> Layout:
    """Returns where the memory is, which while it is in use is where it was. `mend` has to follow."""
    try:
        _dismiss_worker(source)
        move_state(source, target.state, timeout)
    except BusyError:
        return source
    return target.reread()


def _dismiss_worker(layout: Layout) -> None:
    """It would wait for an idle spell. At the end of a session it files its notes and leaves."""
    if is_locked(layout.state / WORKER_LOCK):
        make_cache(layout)
        touch(layout.cache / BOUNDARY)


def mend(layout: Layout, timeout: float) -> list[str]:
    """All that follows a move, or the end of what kept the files apart. Safe to repeat."""
    store, has_moved = Store(layout), (layout.state / MOVED_FROM).exists()
    with store.locked(timeout) as layout:
        note_folder(layout)
        note_project(layout)
        if has_moved:
            remove_what_was_moved(layout)
        # What is learned from now on must not go into files that the next commit takes.
        if has_moved and is_staged(layout):
            make_private(layout, SKILL_FOLDERS)
    store.create()
    if is_detached(store.layout):
        rejoin(store, partial(without_purged_bullets, layout))
    agents.follow(store.layout)
    (layout.state / MOVED_FROM).unlink(missing_ok=True)
    return store.warnings


def check_folder(layout: Layout, timeout: float) -> None:
    """For a memory whose path leads to another folder than the one that it has noted, if it has noted one."""
    note = noted_folder(layout.state)
    if not note:
        _join_outer(layout, timeout)
    elif original := _renamed_to(layout):
        move(original.kept_in(layout.state), original, timeout)
    elif _is_new_project(layout):
        # Under another name it is still found, if its own folder turns up elsewhere.
        parked = layout.state.with_name(f"{layout.state.name.rpartition('-')[0]}-{os.urandom(8).hex()}")
        move_state(layout, parked, timeout)
    else:
        note_folder(layout)  # cloned again, or restored from a backup


def _join_outer(layout: Layout, timeout: float) -> None:
    """A submodule is part of its project. A subfolder with a memory of its own may be another project."""
    superproject = superproject_of(layout.checkout) if layout.is_without_init else None
    may_join = superproject or (layout.is_without_init and not has_content(layout.state))
    if may_join and (outer := memory_above(layout)):
        _dismiss_worker(layout)
        take_in(outer, layout, timeout)
    elif superproject:
        move(layout, without_init(locate(superproject)), timeout)
    else:
        note_folder(layout)


def _renamed_to(layout: Layout) -> Layout | None:
    note = noted_folder(layout.state)
    with suppress(OSError):
        for folder in (Path(entry) for entry in os.scandir(layout.root.parent) if entry.is_dir(follow_symlinks=False)):
            if mark_of(folder) == note.get("mark") and is_same_folder(note, folder):
                return without_init(place_of(folder)) if layout.is_without_init else place_of(folder)
    return None


def _is_new_project(layout: Layout) -> bool:
    """In a repository, `git clean` may have removed the folder."""
    is_in_repository = layout.git_dir and not (layout.root / ".git").exists()
    has_drop_in = any((layout.project_skills / name).exists() for name in (DROP_IN, FORMER_DROP_IN))
    return not (layout.is_without_init or is_in_repository or has_drop_in)


@contextmanager
def undisturbed(layout: Layout, timeout: float) -> Iterator[None]:
    """Every lock that anyone writes under, in the order in which they take them."""
    with ExitStack() as stack:
        for name in _LOCKS:
            stack.enter_context(locked(layout.state / name, timeout))
        yield


def move_state(source: Layout, target: Path, timeout: float) -> None:
    """By a copy, since the two may be on different disks. Its rename is the moment of the move."""
    source.check_format()
    if (target / "history").exists():
        raise MemskillsError(f"The memory in {source.state} cannot move to {target}, where there is another.")
    draft = target.with_name(target.name + DRAFT)
    with undisturbed(source, timeout):
        make_private_folder(target.parent)
        for leftover in (draft, target):
            remove_tree(leftover)
        shutil.copytree(source.state, draft, ignore=shutil.ignore_patterns("*.lock", "index-*"), copy_function=_copy)
        draft.chmod(0o700)
        write_json(draft / "settings.json", saved_settings(source))
        write_atomically(draft / MOVED_FROM, os.fsencode(source.state))
        move_into_place(draft, target)
        (source.state / "format").unlink()
    remove_state(source.state)


def _copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
        if sys.platform != "win32":
            with open(target, "rb") as file:
                os.fsync(file.fileno())


def remove_what_was_moved(layout: Layout) -> None:
    """After a kill. The id keeps this from ever removing anything else."""
    source, ours = Path(os.fsdecode(read_bytes(layout.state / MOVED_FROM))), read_bytes(layout.state / "id")
    if not source.is_absolute() or source.resolve() == layout.state.resolve():
        return
    if ours and read_bytes(source / "id") == ours:
        remove_state(source)
    elif source.name == ".memskills":
        with suppress(OSError):
            source.rmdir()


def remove_state(state: Path) -> None:
    last = [state / ".gitignore", state / "id"]
    for path in [state / "format", *set(state.iterdir()) - set(last), *last, state]:
        remove_tree(path)


def take_in(layout: Layout, other: Layout, timeout: float) -> None:
    """Its facts, notes, quotes and turns, as one commit. It is removed, since no purge would reach it."""
    store = Store(layout)
    other.check_format()
    with undisturbed(other, timeout), store.writing(timeout) as layout:
        ours, theirs = _files(layout), _files(other.reread())
        change = Change(subject="Take in another memory of this project")
        change.sources = [row for row, _ in read_rows(other.state / SOURCES) if row]
        change.rewrites = {
            name: [ours.get(name, b"").decode("latin-1"), data.decode("latin-1")]
            for name, data in merged_files({}, ours, theirs).items()
            if data != ours.get(name, b"")
        }
        if notes := MarkdownFile.read(other.path(SCRATCH_FILE)).bullets():
            change.add[SCRATCH_FILE] = notes
        store.apply(change)
        append_rows(layout.state / "purged.jsonl", [row for row, _ in read_rows(other.state / "purged.jsonl") if row])
        _add_turns(Journal(layout), Journal(other), timeout)
        (other.state / "format").unlink()
    remove_state(other.state)


def _files(layout: Layout) -> dict[str, bytes]:
    return {name: read_bytes(layout.path(name)) for name in (*layout.skill_files(), PENDING_FILE, FORGOTTEN_FILE)}


def _add_turns(journal: Journal, other: Journal, timeout: float) -> None:
    queued = {entry.message for entry in other.queued()}
    turns = [entry.message for entry in other.read({}) if entry.message]
    with journal.locked(timeout):
        known = {entry.message for entry in journal.read({})}
        journal.append([turn for turn in turns if turn not in known])
        learned = set(turns) - queued
        journal.mark_summarized([entry for entry in journal.queued() if entry.message in learned])
