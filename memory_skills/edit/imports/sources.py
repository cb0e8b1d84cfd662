"""Which files there are to import, which hosts already load them, and what each held when it was last read."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memory_skills.edit.imports import sources
from memory_skills.edit.imports.nested import nested_instructions
from memory_skills.hosts import HOSTS, host_named
from memory_skills.store.files import decode, read_json, signature, write_json
from memory_skills.store.front_matter import (
    applies_always,
    has_line,
)
from memory_skills.store.layout import Layout
from memory_skills.store.state import IMPORTS

_UNSEARCHED = (".git", "node_modules", "__pycache__")
_INCLUDING = ("claude", "gemini")
_INCLUDE_DEPTH = 4
_MAX_BYTES = 4_000_000


def found_for(layout: Layout) -> list[Path]:
    hosts = [host_named(name) for name in HOSTS]
    paths = [path for host in hosts for path in host.loaded_files(layout.root) + host.other_files(layout.root)]
    # No host loads these in every session. One reads a nested file only while it works in that folder.
    paths += sorted(layout.root.glob("memory-bank/*.md")) + nested_instructions(layout)
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def loading_hosts(layout: Layout) -> dict[Path, str]:
    """For each file that hosts load by themselves, their names."""
    hosts: dict[Path, dict[str, None]] = {}
    for name in HOSTS:
        folders = {layout.root, layout.checkout, *(layout.checkout.parents if name == "claude" else ())}
        paths = {path for folder in folders for path in host_named(name).loaded_files(folder)}
        paths = {path for path in paths if not _is_conditional(path)}
        for path in _with_included(paths) if name in _INCLUDING else paths:
            hosts.setdefault(Path(os.path.realpath(path)), {})[name] = None
    return {path: " ".join(names) for path, names in hosts.items()}


def _is_conditional(path: Path) -> bool:
    """A rule of Cursor's, Copilot's or Claude Code's that applies only to some files, or on request."""
    if path.name.endswith(".instructions.md") and "instructions" in path.parts:
        return has_line(_text_of(path), r"""applyTo:(?![ \t]*["']?\*\*(?:/\*)?["']?[ \t]*$)""")
    if path.suffix == ".mdc":
        return not applies_always(_text_of(path))
    return "rules" in path.parts and has_line(_text_of(path), "paths:")


def _with_included(paths: set[Path]) -> set[Path]:
    """With each file that one of them names as @path, outside of code."""
    found, last = set(paths), paths
    for _ in range(_INCLUDE_DEPTH):
        last = {included for path in last for included in _included_by(path)} - found
        found |= last
    return found


def _included_by(path: Path) -> Iterator[Path]:
    prose = re.sub(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`", "", _text_of(path))
    for name in re.findall(r"(?<!\S)@((?:\\ |[^\s#\0])+)", prose):
        included = os.path.normpath(path.parent / os.path.expanduser(name.replace("\\ ", " ")))
        if os.path.isfile(included):
            yield Path(included)


def _text_of(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _MAX_BYTES:
            return decode(path.read_bytes()).replace("\r\n", "\n")
    return ""


def files_under(path: Path) -> Iterator[Path]:
    """Whatever is not looked into is named too, so that it can be accounted for."""
    if not path.is_dir():
        yield path
        return
    unreadable: list[OSError] = []
    for folder, inner, files in os.walk(path, onerror=unreadable.append):
        passed = [name for name in inner if name in _UNSEARCHED or os.path.islink(os.path.join(folder, name))]
        inner[:] = sorted(set(inner) - set(passed))
        yield from (Path(folder, name) for name in sorted(files + passed))
    yield from (Path(error.filename) for error in unreadable)


def name_of(path: Path, layout: Layout) -> str:
    """A name that survives a move of the project or the home folder, and that `path_of` turns back."""
    for folder, prefix in ((layout.checkout, ""), (layout.root, ""), (Path.home(), "~/")):
        if path.is_relative_to(folder):
            return prefix + path.relative_to(folder).as_posix()
    return path.as_posix()


def path_of(name: str, layout: Layout) -> Path:
    return Path.home() / name[2:] if name.startswith("~/") else layout.checkout / name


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
