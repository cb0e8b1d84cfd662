"""Bringing a memory to where it now belongs. The caller holds the lock of `settling`."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from memory_skills.capture.purged import without_purged_bullets
from memory_skills.errors import BusyError
from memory_skills.hosts.install import agents
from memory_skills.project.merging import take_in
from memory_skills.project.rejoining import rejoin
from memory_skills.store.files import touch
from memory_skills.store.layout import (
    MOVED_FROM,
    SKILL_FOLDERS,
    Layout,
    as_guest,
    locate,
    memory_above,
    place_of,
    superproject_of,
)
from memory_skills.store.lock import is_locked
from memory_skills.store.moving import move_state, remove_what_was_moved
from memory_skills.store.private_skills import is_detached, is_staged, set_apart
from memory_skills.store.projects import note_project
from memory_skills.store.renames import has_content, is_same_folder, mark_of, note_folder, noted_folder
from memory_skills.store.state import BOUNDARY, WORKER_LOCK
from memory_skills.store.store import Store


def move(source: Layout, target: Layout, timeout: float) -> Layout:
    """Returns where the memory is, which while it is in use is where it was. `mend` has to follow."""
    try:
        _dismiss_worker(source)
        move_state(source, target.state, timeout)
    except BusyError:
        return source
    return target


def _dismiss_worker(layout: Layout) -> None:
    """It would wait for an idle spell. At the end of a session it files its notes and leaves."""
    if is_locked(layout.state / WORKER_LOCK):
        touch(layout.state / BOUNDARY)


def mend(layout: Layout, timeout: float) -> list[str]:
    """All that follows a move, or the end of what kept the files apart. Safe to repeat."""
    store, has_moved = Store(layout), (layout.state / MOVED_FROM).exists()
    with store.locked(timeout):
        note_folder(layout)
        note_project(layout)
        if has_moved:
            remove_what_was_moved(layout)
        # What is learned from now on must not go into files that the next commit takes.
        if has_moved and is_staged(layout):
            set_apart(layout, SKILL_FOLDERS)
    store.create()
    if is_detached(layout):
        rejoin(store, partial(without_purged_bullets, layout))
    agents.follow(layout)
    (layout.state / MOVED_FROM).unlink(missing_ok=True)
    return store.warnings


def check_folder(layout: Layout, timeout: float) -> None:
    """For a memory whose path leads to another folder than the one that it has noted, if it has noted one."""
    note = noted_folder(layout.state)
    if not note:
        _join_outer(layout, timeout)
    elif original := _renamed_to(layout):
        move(layout._replace(root=original.root, checkout=original.checkout), original, timeout)
    elif _is_new_project(layout):
        # Under another name it is still found, if its own folder turns up elsewhere.
        parked = layout.state.with_name(f"{layout.state.name.rpartition('-')[0]}-{os.urandom(8).hex()}")
        move_state(layout, parked, timeout)
    else:
        note_folder(layout)  # cloned again, or restored from a backup


def _join_outer(layout: Layout, timeout: float) -> None:
    """A submodule is part of its project. A subfolder with a memory of its own may be another project."""
    superproject = superproject_of(layout.checkout) if layout.is_guest else None
    may_join = superproject or (layout.is_guest and not has_content(layout.state))
    if may_join and (outer := memory_above(layout)):
        _dismiss_worker(layout)
        take_in(outer, layout, timeout)
    elif superproject:
        move(layout, as_guest(locate(superproject)), timeout)
    else:
        note_folder(layout)


def _renamed_to(layout: Layout) -> Layout | None:
    note = noted_folder(layout.state)
    with suppress(OSError):
        for folder in (Path(entry) for entry in os.scandir(layout.root.parent) if entry.is_dir(follow_symlinks=False)):
            if mark_of(folder) == note.get("mark") and is_same_folder(note, folder):
                return as_guest(place_of(folder)) if layout.is_guest else place_of(folder)
    return None


def _is_new_project(layout: Layout) -> bool:
    """In a repository, `git clean` may have removed the folder."""
    is_in_repository = layout.git_dir and not (layout.root / ".git").exists()
    return not (layout.is_guest or is_in_repository or (layout.project_skills / SKILL_FOLDERS[0]).exists())
