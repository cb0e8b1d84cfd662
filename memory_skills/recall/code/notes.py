"""What the last check against the code has left for the hooks, for each checkout. It can be deleted at any time."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from io import BufferedReader
from pathlib import Path

from memory_skills.store.filenames import CATEGORIES, skill_file
from memory_skills.store.files import MISSING, read_json, signature, write_atomically, write_json
from memory_skills.store.layout import COMMITTED, Layout, git_dir_of
from memory_skills.text.plain import digest

GONE = "no longer in the code"
# Named as the index is, so that whatever deletes that, such as a purge, deletes these too.
PREFIX = "index-code-"
# How a key begins. After that comes a path from the top of the checkout, such as /src/a.py, or the end of one.
FILE, SYMBOL, FOLDER = "f", "s", "d"


def gone_from_code(layout: Layout) -> Collection[str]:
    """Ids of the facts that name a path or an identifier which the repository has had, and this checkout lacks."""
    return frozenset(read_json(notes_path(layout, "marks")).get("gone", ()))


def renamed_in_code(layout: Layout) -> Mapping[str, str]:
    """By a fact's id, such as "old.py is now src/new.py"."""
    return dict(read_json(notes_path(layout, "marks")).get("renamed", {}))


def notes_path(layout: Layout, kind: str) -> Path:
    return layout.cache / f"{PREFIX}{digest(str(layout.checkout))}.{kind}"


def stamp(layout: Layout) -> str:
    """Changes with the facts, the branch and what is staged. A hook may ask, since it opens no file of the code."""
    paths = [f"{layout.cache}/{COMMITTED}", *(f"{layout.project_skills}/{skill_file(name)}" for name in CATEGORIES)]
    if layout.git_dir:
        folders = (folder for folder in (layout.checkout, *layout.checkout.parents) if (folder / ".git").exists())
        own = git_dir_of(next(folders, layout.checkout))
        paths += [f"{own}/HEAD", f"{own}/index"]
    return digest(*map(signature, paths))


def is_checked(layout: Layout, max_age: float | None = None) -> bool:
    try:
        with open(notes_path(layout, "table"), "rb") as table:
            is_recent = max_age is None or time.time() - os.fstat(table.fileno()).st_mtime < max_age
            return is_recent and table.readline().strip() == stamp(layout).encode()
    except MISSING:
        return False


def keys_for(paths: Iterable[str]) -> list[str]:
    """For files named from the top of the checkout. The most specific come first: file, symbol, folder."""
    places = [path.split("/") for path in paths]
    folders = sorted((parts[:end] for parts in places for end in range(1, len(parts))), key=len, reverse=True)
    keys = [FILE + ending for parts in places for ending in _endings(parts)]
    keys += [f"{SYMBOL}/{'/'.join(parts)}" for parts in places]
    return list(dict.fromkeys(keys + [FOLDER + ending for parts in folders for ending in _endings(parts)]))


def _endings(parts: list[str]) -> list[str]:
    return ["/" + "/".join(parts), *("/".join(parts[start:]) for start in range(len(parts)))]


def look_up(layout: Layout, keys: list[str]) -> dict[str, list[str]]:
    """The ids of the facts under each key."""
    try:
        with open(notes_path(layout, "table"), "rb") as table:
            size = os.fstat(table.fileno()).st_size
            return {key: _search(table, size, _encoded(key)) for key in keys}
    except MISSING:
        return {key: [] for key in keys}


def _search(table: BufferedReader, size: int, key: bytes) -> list[str]:
    """By halves, so that its size does not matter."""

    def line_after(offset: int) -> bytes:
        table.seek(offset)
        table.readline()
        return table.readline()

    low, high = 0, size
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if b"" < line_after(middle) < key else (low, middle)
    line = line_after(low)
    return line[len(key) :].decode("ascii", "replace").split() if line.startswith(key) else []


def _encoded(key: str) -> bytes:
    return key.encode("utf-8", "replace").replace(b"\n", b" ") + b"\t"


def save_notes(
    layout: Layout, at: str, table: Mapping[str, list[str]], gone: list[str], renamed: dict[str, str]
) -> None:
    """`at` is the stamp from before the check began."""
    write_json(notes_path(layout, "marks"), {"gone": gone, "renamed": renamed}, durable=False)
    lines = sorted(_encoded(key) + " ".join(ids).encode() + b"\n" for key, ids in table.items())
    write_atomically(notes_path(layout, "table"), b"".join([at.encode() + b"\n", *lines]), durable=False)
