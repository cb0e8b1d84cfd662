"""The private state that can be deleted at any time: the folder `cache/`, and the bookkeeping file in it."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from memory_skills.errors import BusyError
from memory_skills.store.files import Json, move_into_place, read_json, write_json
from memory_skills.store.layout import COMMITTED, Layout
from memory_skills.store.lock import locked

# A call for the worker is an empty file, so that it outlives a worker that is killed before answering.
TURN, BOUNDARY, CODE = "turn-ended", "session-ended", "code-changed"

_BOOKKEEPING = "bookkeeping.json"
_LOCK_SECONDS = 2  # it is held for a millisecond

# What format 1 first kept loose in the state folder.
_LOOSE_ENTRIES = (
    "news warnings success learning-failure hook-failure history-failure recaps restated used usage".split()
)
_LOOSE_FILES = ("sessions/*", "called-*", COMMITTED, TURN, BOUNDARY, CODE)
_LOOSE_LEFTOVERS = ("index-*", "fitted.json", "tidied", "*tracked-at", "keywords-due", "events.lock", "files.lock")


def read_entry(layout: Layout, name: str) -> Json:
    entry = read_json(layout.cache / _BOOKKEEPING).get(name)
    return entry if isinstance(entry, dict) else {}


@contextmanager
def editing_entry(layout: Layout, name: str) -> Iterator[Json]:
    """Change the entry in place. Hooks, commands and the worker all write this file, so they take turns."""
    with cache_locked(layout):
        entries = read_json(layout.cache / _BOOKKEEPING)
        entry = entries[name] if isinstance(entries.get(name), dict) else {}
        before = json.dumps(entry)
        yield entry
        if json.dumps(entry) != before:
            kept = {key: value for key, value in (entries | {name: entry}).items() if value}
            write_json(layout.cache / _BOOKKEEPING, kept, durable=False)


def write_entry(layout: Layout, name: str, value: Json) -> None:
    with editing_entry(layout, name) as entry:
        entry.clear()
        entry.update(value)


def take_entry(layout: Layout, name: str) -> Json:
    """Removes it. Where there is none nothing is written, so a read-only disk is no error."""
    if not read_entry(layout, name):
        return {}
    with editing_entry(layout, name) as entry:
        taken = dict(entry)
        entry.clear()
    return taken


def keep_last(entry: Json, count: int) -> None:
    for key in list(entry)[:-count]:
        del entry[key]


def cache_locked(layout: Layout) -> AbstractContextManager[None]:
    make_cache(layout)
    return locked(layout.cache / "bookkeeping.lock", _LOCK_SECONDS)


def make_cache(layout: Layout) -> None:
    if not os.path.isdir(layout.cache):
        with suppress(OSError, BusyError):  # another process was quicker, or the store is read-only
            layout.cache.mkdir(mode=0o700)
            gather_loose_files(layout)


def gather_loose_files(layout: Layout) -> None:
    for path in (path for pattern in _LOOSE_FILES for path in list(layout.state.glob(pattern))):
        target = layout.cache / path.relative_to(layout.state)
        target.parent.mkdir(mode=0o700, exist_ok=True)
        move_into_place(path, target)
    with suppress(OSError):
        (layout.state / "sessions").rmdir()
    for name in _LOOSE_ENTRIES:
        if entry := read_json(layout.state / f"{name}.json"):
            write_entry(layout, name, entry)
        (layout.state / f"{name}.json").unlink(missing_ok=True)
    for path in (path for pattern in _LOOSE_LEFTOVERS for path in list(layout.state.glob(pattern))):
        path.unlink(missing_ok=True)
