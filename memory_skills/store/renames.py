"""Knowing a project's folder again after a rename, for a memory that is kept elsewhere, under the folder's path."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.store.files import Json, read_json, write_json
from memory_skills.store.layout import Layout, key_of
from memory_skills.store.state import SOURCES

FOLDER = "folder.json"
DRAFT = ".moving"  # after the name of a state folder that is still being copied
_GET_GENERATION = 0x80087601


def mark_of(folder: Path | str) -> str:
    """The same after a rename, and different for a copy. Empty for what is not there."""
    try:
        stat = os.stat(folder)
    except OSError:
        return ""
    # The number of a deleted folder is given out again at once.
    return f"{stat.st_ino}:{_birth(folder, stat)}"


def _birth(folder: Path | str, stat: os.stat_result) -> str:
    if sys.platform != "linux":
        return str(getattr(stat, "st_birthtime", stat.st_ctime if sys.platform == "win32" else ""))
    import fcntl

    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return fcntl.ioctl(descriptor, _GET_GENERATION, bytes(8)).hex()
        finally:
            os.close(descriptor)
    return ""


def noted_folder(state: Path) -> Json:
    return read_json(state / FOLDER)


def note_folder(layout: Layout) -> None:
    if layout.is_kept_by_path and layout.root.is_dir():
        note = {"path": os.fsencode(layout.root).hex(), "mark": mark_of(layout.root), "holds": _holds(layout.root)}
        if note != noted_folder(layout.state):
            write_json(layout.state / FOLDER, note, durable=False)


def path_in(note: Json) -> Path:
    return Path(os.fsdecode(bytes.fromhex(note.get("path", ""))))


def is_same_folder(note: Json, folder: Path) -> bool:
    mark = mark_of(folder)
    # Where the file system gives only a number, the content has to bear it out.
    return bool(mark) and note.get("mark") == mark and (not mark.endswith(":") or _has_same_files(note, folder))


def shelved(shelves: list[Path]) -> Iterator[tuple[Path, Json]]:
    for shelf in filter(os.path.isdir, shelves):
        for name in sorted(os.listdir(shelf)):
            if not name.endswith(DRAFT) and os.path.isfile(f"{shelf}/{name}/format"):
                yield shelf / name, noted_folder(shelf / name)


def left_behind(shelves: list[Path], folder: Path) -> list[Path]:
    """Memories that may be this folder's, though nothing proves it: a move to another disk looks like a new clone."""
    return [
        state
        for state, note in shelved(shelves)
        if state.name != key_of(folder) and has_content(state) and _may_be_of(state, note, folder)
    ]


def has_content(state: Path) -> bool:
    return (state / SOURCES).exists() or (state / "journal").exists()


def _may_be_of(state: Path, note: Json, folder: Path) -> bool:
    name = state.name.rpartition("-")[0]
    if note:
        is_gone = mark_of(path_in(note)) != note["mark"]
        return is_gone and (name == folder.name[:40] or _is_alike(note, folder))
    # All that is known of one without a note is its name, and a digest of its path.
    near = [parent / name for parent in folder.parents if key_of(parent / name) == state.name]
    return not near[0].exists() if near else name == folder.name[:40]


def _holds(folder: Path) -> list[str]:
    return sorted(ascii(name) for name in os.listdir(folder) if name[0] != ".")[:100]


def _has_same_files(note: Json, folder: Path) -> bool:
    return bool(note.get("holds")) and _is_alike(note, folder)


def _is_alike(note: Json, folder: Path) -> bool:
    then, now = set(note.get("holds", [])), set(_holds(folder))
    return 2 * len(then & now) >= len(then) and bool(then or not now)
