"""Which files there are to import, and which hosts already load them."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_skills.hosts import HOSTS, host_named
from memory_skills.store.layout import Layout

_UNSEARCHED = (".git", "node_modules", "__pycache__")


def found_for(layout: Layout) -> list[Path]:
    hosts = [host_named(name) for name in HOSTS]
    paths = (path for host in hosts for path in host.loaded_files(layout.root) + host.other_files(layout.root))
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def loading_hosts(layout: Layout) -> dict[Path, str]:
    """For each file that hosts load by themselves, their names."""
    hosts: dict[Path, dict[str, None]] = {}
    for name in HOSTS:
        for path in {*host_named(name).loaded_files(layout.root), *host_named(name).loaded_files(layout.checkout)}:
            if not _is_conditional(path):
                hosts.setdefault(Path(os.path.realpath(path)), {})[name] = None
    return {path: " ".join(names) for path, names in hosts.items()}


def _is_conditional(path: Path) -> bool:
    """A Cursor rule that applies only to some files."""
    return path.suffix == ".mdc" and path.is_file() and b"alwaysApply: false" in path.read_bytes()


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
