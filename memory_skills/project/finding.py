"""Finding a project's memory after whatever has happened to the project: a late `git init`, a rename, a clean.

Every hook and command comes through here, so the usual case imports and reads next to nothing.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.filenames import DROP_IN
from memory_skills.store.files import make_private_folder, read_bytes
from memory_skills.store.layout import Layout, home
from memory_skills.store.locating import (
    locate,
    memory_above,
    memory_at,
    place_of,
    places_around,
    shelves_for,
    without_init,
)
from memory_skills.store.lock import locked
from memory_skills.store.renames import left_behind
from memory_skills.store.settings import saved_settings
from memory_skills.store.state import MOVED_FROM, SOURCES

_NEW_SECONDS = 7 * 86_400


@contextmanager
def settled(start: Path, timeout: float, *, searches: bool = True) -> Iterator[tuple[Layout, list[str]]]:
    """The memory that serves `start`, and what to tell the user. No other hook moves it meanwhile.

    One that cannot be moved now, because it is in use or the disk is full, serves from where it is.
    """
    layout, notices = locate(start), list[str]()
    with ExitStack() as stack:
        with suppress(OSError, MemskillsError):
            if has_changed := _is_unsettled(layout) or bool(_renamed(start, layout, searches)):
                try:
                    stack.enter_context(moves_held(timeout + 1))
                    layout, notices = _settle(start, timeout)
                except (OSError, MemskillsError):
                    layout = _renamed(start, layout := locate(start), True) or layout
            notices += _advice(layout, has_changed) if searches else []
        yield layout, notices


@contextmanager
def moves_held(timeout: float) -> Iterator[None]:
    make_private_folder(home())
    with locked(home() / "move.lock", timeout):
        yield


def _settle(start: Path, timeout: float) -> tuple[Layout, list[str]]:
    from memory_skills.project.moving import check_folder, mend, move

    notices: list[str] = []
    if _is_of_another_folder(layout := locate(start)):
        check_folder(layout, timeout)
    if source := _renamed(start, layout := locate(start), True):
        place = place_of(source.checkout)
        layout = move(source, without_init(place) if source.is_without_init else place, timeout)
    if _needs_mending(layout):
        notices += mend(layout, timeout)
    if _belongs_in_git(layout) and _needs_mending(layout := move(layout, place_of(layout.checkout), timeout)):
        notices += mend(layout, timeout)
    return layout.reread(), notices


def _is_unsettled(layout: Layout) -> bool:
    return _needs_mending(layout) or _belongs_in_git(layout) or _is_of_another_folder(layout)


def _needs_mending(layout: Layout) -> bool:
    if not layout.exists():
        # Of a state folder among the project's files, `git clean` spares the history.
        return layout.is_in_project and (layout.history / ".git").is_dir()
    if os.path.exists(f"{layout.state}/{MOVED_FROM}"):
        return True
    if not _is_private_without_links(layout):
        return False
    from memory_skills.store.private_skills import is_detached

    return is_detached(layout)


def _is_private_without_links(layout: Layout) -> bool:
    return not layout.is_without_init and DROP_IN in layout.private_folders and not layout.has_foreign_links()


def _belongs_in_git(layout: Layout) -> bool:
    if not layout.git_dir or layout.is_in_git_folder or layout.is_without_init:
        return False
    # What a program keeps in a subfolder stays in that folder.
    is_programs = layout.is_in_project and not (layout.root / ".git").exists()
    return layout.exists() and (not is_programs or "hosts" in saved_settings(layout))


def _is_of_another_folder(layout: Layout) -> bool:
    if not (layout.is_kept_by_path and layout.exists()):
        return False
    from memory_skills.store.renames import mark_of, noted_folder

    return noted_folder(layout.state).get("mark") != mark_of(layout.root)


def _renamed(start: Path, layout: Layout, searches: bool) -> Layout | None:
    """A memory that is kept under the former path of `start`, or of a folder above it."""
    if layout.exists() and (not searches or layout.checkout == start.resolve()):
        return None
    if not (shelves := shelves_for(layout)):
        return None
    from memory_skills.store.renames import is_same_folder, mark_of, path_in, shelved

    notes = {note.get("mark"): (state, note) for state, note in shelved(shelves)}
    for place in places_around(start):
        if memory_at(place):
            break
        state, note = notes.get(mark_of(place.root), (place.state, {}))
        # A folder that is mounted in two places has not moved.
        if is_same_folder(note, place.root) and (path_in(note) == place.root or mark_of(path_in(note)) != note["mark"]):
            return place.kept_in(state)
    return None


def _advice(layout: Layout, has_changed: bool) -> list[str]:
    notices = []
    if _is_private_without_links(layout):
        from memory_skills.store.private_skills import unstaging_advice

        notices += unstaging_advice(layout)
    if layout.is_kept_by_path or not layout.exists():
        from memory_skills.store.renames import note_folder

        notices += attaching_advice(layout, has_changed=has_changed)
        if layout.exists():
            note_folder(layout)
    return notices


def attaching_advice(layout: Layout, *, has_changed: bool) -> list[str]:
    """For a memory that is kept under its project's path, or is missing."""
    if layout.is_without_init and (outer := memory_above(layout)):
        return [
            f"{layout.root} has a memory apart from that of {outer.root}. To join them, run "
            f'`memskills init --from "{layout.root}"` there. To keep them apart, run `memskills init` here.'
        ]
    if layout.root.is_dir() and (has_changed or _is_new(layout)):
        candidates = left_behind(shelves_for(layout), layout.root)[:3]
        if commands := " or ".join(f'`memskills init --from "{state}"`' for state in candidates):
            return [f"If this project was moved or renamed, attach its memory: {commands}."]
    if not layout.exists() and b"memskills" in read_bytes(layout.project_skills / ".gitignore"):
        return [f"The files in {layout.project_skills} came without their history. `memskills init` takes them in."]
    return []


def _is_new(layout: Layout) -> bool:
    return not (layout.state / SOURCES).exists() or time.time() - (layout.state / "id").stat().st_mtime < _NEW_SECONDS
