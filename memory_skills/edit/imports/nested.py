"""Finding the AGENTS.md files in a project's subfolders, but not those of its dependencies."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memory_skills.store.git import has_git, project_git
from memory_skills.store.layout import Layout

_NAME = "AGENTS.md"
_OF_OTHERS = ("node_modules", "site-packages", "vendor", "third_party", "__pycache__")
_MAX_FOLDERS = 2_000
_MAX_ENTRIES = 1_000  # in one folder


def nested_instructions(layout: Layout) -> list[Path]:
    """Not a symlink, which a clone may aim at any file."""
    top = layout.checkout
    found = _known_to_git(top) if layout.git_dir and has_git() else (folder / _NAME for folder in _folders_in(top))
    return sorted(path for path in found if path.parent != top and os.path.isfile(path) and not path.is_symlink())


def _is_searched(name: str) -> bool:
    return not name.startswith(".") and name not in _OF_OTHERS


def _known_to_git(top: Path) -> set[Path]:
    """git does not enter what it ignores."""
    skipped = [f"--exclude={name}/" for name in (".*", *_OF_OTHERS)]
    listed = project_git(top, "ls-files", "-zco", "--exclude-standard", *skipped, "--", f"*/{_NAME}").split("\0")
    return {top / name for name in listed if name and all(map(_is_searched, name.split("/")))}


def _folders_in(top: Path) -> Iterator[Path]:
    """The nearest first, and only so many: a folder without git may be anything, even a home."""
    waiting = deque([top])
    for _ in range(_MAX_FOLDERS):
        if not waiting:
            return
        yield (folder := waiting.popleft())
        with suppress(OSError), os.scandir(folder) as listing:
            entries = list(islice(listing, _MAX_ENTRIES + 1))
            if len(entries) <= _MAX_ENTRIES:
                inner = (entry for entry in entries if entry.is_dir(follow_symlinks=False) and _is_searched(entry.name))
                waiting += sorted(map(Path, inner))
