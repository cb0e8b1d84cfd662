"""The sources that are followed, and what each held when it was last read."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from memory_skills.edit.imports import sources
from memory_skills.store.files import read_json, signature, write_json
from memory_skills.store.layout import IMPORTS, Layout


class Followed:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        saved = read_json(layout.state / IMPORTS)
        self._roots: list[str] = saved.get("roots", [])
        self.signatures: dict[str, str] = saved.get("files", {})
        # Hashes of a document's passages, or the ids of a file's facts. Only what is not among them is news.
        self.read: dict[str, list[str]] = saved.get("read", {})

    def changed(self) -> list[Path]:
        files = (file for root in self._roots for file in sources.files_under(sources.path_of(root, self._layout)))
        return [file for file in files if self.mark_of(file) not in ("", self.signatures.get(self._name(file)))]

    @cached_property
    def hosts(self) -> dict[Path, str]:
        return sources.loading_hosts(self._layout)

    def mark_of(self, file: Path) -> str:
        """Also changes with who loads the file, which another file may decide."""
        mark = signature(file)
        return f"{mark} {self.hosts.get(Path(os.path.realpath(file)), '')}".rstrip() if mark else ""

    def still_wanted(self, files: list[Path], is_held: Callable[[str], bool]) -> list[Path]:
        """Not a file whose import was undone, nor a new one in a folder of which that is true."""

        def is_wanted(root: str) -> bool:
            names = [name for name, parts in self.read.items() if parts and _is_within(name, root)]
            return not names or any(map(is_held, names))

        roots = list(filter(is_wanted, self._roots))
        names = {file: self._name(file) for file in files}
        return [
            file
            for file, name in names.items()
            if (is_held(name) if self.read.get(name) else any(_is_within(name, root) for root in roots))
        ]

    def save(self, new_roots: Iterable[Path]) -> None:
        roots = sorted({*self._roots, *(self._name(root) for root in new_roots if root.exists())})
        write_json(self._layout.state / IMPORTS, {"roots": roots, "files": self.signatures, "read": self.read})

    def _name(self, path: Path) -> str:
        return sources.name_of(path, self._layout)


def _is_within(name: str, root: str) -> bool:
    return Path(name).is_relative_to(root)
