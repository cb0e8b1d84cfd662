"""The state folder's own files: their names, whether they hold waiting work, and keeping them from growing."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memory_skills.store.cache import read_entry, write_entry
from memory_skills.store.filenames import SCRATCH_FILE, SKILL_FOLDERS
from memory_skills.store.files import Json, read_bytes, read_json, read_rows, write_rows
from memory_skills.store.journal import Journal
from memory_skills.store.layout import COMMITTED, Layout

WORKER_LOCK = "worker.lock"

SESSION_DAYS = 30
MAX_SOURCES = 10  # for each fact

_DAY = 86_400
SOURCES = "sources.jsonl"  # in the state folder: the quote behind each fact
IMPORTS = "imports.json"  # in the state folder: the sources that are followed
UNINSTALLED = "uninstalled"  # in the state folder, for hooks that stay behind for other projects
UNFINISHED = "change.json"  # in the state folder, while a change is being carried out
LEARN_LOCK = "learn.lock"
MOVED_FROM = "moved-from"  # in the state folder, until all that follows its move is done


def has_hand_edits(layout: Layout) -> bool:
    """Or anything else that the next writer has to account for."""
    if (layout.state / UNFINISHED).exists():
        return True
    return layout.signatures() != read_json(layout.cache / COMMITTED)


def has_more_to_learn(layout: Layout) -> bool:
    """Notes in scratch, or turns in the queue."""
    return b"\n- " in read_bytes(layout.path(SCRATCH_FILE)) or Journal(layout).has_queue()


def keep_house(layout: Layout) -> None:
    """The caller holds the write lock."""
    if abs(time.time() - read_entry(layout, "housekeeping").get("time", 0)) < _DAY:
        return
    _remove_older(layout.cache.glob("sessions/*"), SESSION_DAYS * _DAY)
    # Half-written files of killed processes. A young one may still have its writer.
    for folder in (layout.state, *(layout.skills / name for name in SKILL_FOLDERS)):
        _remove_older(folder.rglob(".*.????????.tmp"), _DAY)
    _trim_sources(layout.state / SOURCES)
    write_entry(layout, "housekeeping", {"time": time.time()})


def _remove_older(paths: Iterable[Path], seconds: float) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.lstat().st_mtime < time.time() - seconds:
                path.unlink()


def _trim_sources(path: Path) -> None:
    """A fact that is said again and again keeps its first source and its latest ones."""
    by_fact: dict[str, list[Json]] = {}
    for row, _ in read_rows(path):
        if "fact" in row:
            by_fact.setdefault(row["fact"], []).append(row)
    if any(len(rows) > MAX_SOURCES for rows in by_fact.values()):
        kept = (row for first, *later in by_fact.values() for row in [first, *later[1 - MAX_SOURCES :]])
        write_rows(path, kept)
