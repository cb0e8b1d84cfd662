"""Showing the skill folders to a host that looks for skills in a folder of its own."""

import os
import shutil
from pathlib import Path

from memory_skills.store.git import exclude
from memory_skills.store.layout import SKILL_FOLDERS, Layout
from memory_skills.store.store import COPY_MARKER


def leads_outside(layout: Layout, folder: str) -> bool:
    real = (layout.checkout / folder).resolve()
    return not real.is_relative_to(layout.checkout) or ".git" in real.relative_to(layout.checkout).parts


def link_skills(layout: Layout, folder: str) -> list[str]:
    """A folder of the same name that someone else put there is left alone."""
    if leads_outside(layout, folder):
        return []
    parent = layout.checkout / folder
    missing = [name for name in SKILL_FOLDERS if not os.path.lexists(parent / name)]
    parent.mkdir(parents=True, exist_ok=True)
    for name in missing:
        _link(parent / name, layout.skills / name)
    exclude(layout, [f"{folder}/{name}" for name in missing])
    return [f"Linked {len(missing)} skill folders into {parent}"] if missing else []


def unlink_skills(layout: Layout, folder: str) -> list[str]:
    if leads_outside(layout, folder):
        return []
    parent = layout.checkout / folder
    paths = [parent / name for name in SKILL_FOLDERS]
    links = [path for path in paths if path.is_symlink() and path.resolve() == (layout.skills / path.name).resolve()]
    copies = [path for path in paths if (path / COPY_MARKER).exists() and not path.is_symlink()]
    for link in links:
        link.unlink()
    for copy in copies:
        shutil.rmtree(copy)
    for emptied in (parent, parent.parent):
        if (links or copies) and not any(emptied.iterdir()) and not emptied.is_symlink():
            emptied.rmdir()
    return [f"Removed the skill links from {parent}"] if links or copies else []


def _link(link: Path, target: Path) -> None:
    try:
        # Relative, so that it survives a move of the project.
        link.symlink_to(os.path.relpath(target, link.parent.resolve()), target_is_directory=True)
    except (OSError, ValueError):
        # Windows allows symlinks only in developer mode. The store keeps a marked copy up to date.
        shutil.copytree(target, link)
        (link / COPY_MARKER).touch()
