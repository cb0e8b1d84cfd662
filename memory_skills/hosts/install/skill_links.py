"""Making a host find the skill folders: by links in a folder of its own, or by a few lines in AGENTS.md."""

import os
import re
import shutil
from pathlib import Path

from memory_skills.bundled import render
from memory_skills.store.filenames import (
    DROP_IN,
    FORMER_DROP_IN,
    SKILL_FOLDERS,
    drop_in_of,
    folders_in,
    is_former_drop_in,
)
from memory_skills.store.files import remove_tree, write_atomically
from memory_skills.store.git import exclude, is_tracked
from memory_skills.store.layout import Layout, is_own_folder
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.store import COPY_MARKER

_POINTER = r"(?s)(?:\r?\n)?<!-- memskills -->.*?<!-- /memskills -->(?:\r?\n)?"


def is_unusable(layout: Layout, folder: str) -> bool:
    return not is_own_folder(layout.checkout, layout.checkout / folder)


def link_skills(layout: Layout, folder: str) -> list[str]:
    """A folder of the same name that someone else put there is left alone."""
    if is_unusable(layout, folder):
        return []
    parent = layout.checkout / folder
    # The former name of the drop-in skill is linked only where it was before.
    names = [name for name in folders_in(layout.skills) if name != FORMER_DROP_IN or (parent / name).is_symlink()]
    for link in _own_links(layout, parent):
        if os.path.realpath(link) != os.path.realpath(_target(layout, link.name)) and _is_untracked(link):
            link.unlink()  # it shows files that have since come with a pull
    missing = [name for name in names if not os.path.lexists(parent / name)]
    parent.mkdir(parents=True, exist_ok=True)
    ours = [*missing, *(path.name for path in _own_links(layout, parent) + _own_copies(parent))]
    exclude(layout, [f"{folder}/{name}" for name in ours])
    for name in missing:
        link_folder(parent / name, _target(layout, name))
    return [f"Linked {len(missing)} skill folders into {parent}"] if missing else []


def rename_link(layout: Layout, folder: str) -> list[str]:
    """After the drop-in skill was renamed. The caller has seen that git does not track the link."""
    link = layout.checkout / folder / FORMER_DROP_IN
    is_stale = link in _own_links(layout, link.parent) and drop_in_of(layout.skills) == DROP_IN
    if is_stale:
        link.unlink()
    if is_stale or link.with_name(DROP_IN) in _own_copies(link.parent):
        link_skills(layout, folder)
    return [f"Renamed the link {link} to {DROP_IN}"] if is_stale else []


def unlink_skills(layout: Layout, folder: str) -> list[str]:
    if is_unusable(layout, folder):
        return []
    parent = layout.checkout / folder
    links, copies = (list(filter(_is_untracked, some)) for some in (_own_links(layout, parent), _own_copies(parent)))
    if layout.git_dir is None:
        exclude(layout, [f"{folder}/{path.name}" for path in links + copies], present=False)
    for link in links:
        link.unlink()
    for copy in copies:
        remove_tree(copy)
    for emptied in (parent, parent.parent):
        if (links or copies) and not any(emptied.iterdir()) and not emptied.is_symlink():
            emptied.rmdir()
    return [f"Removed the skill links from {parent}"] if links or copies else []


def _target(layout: Layout, name: str) -> Path:
    if name == FORMER_DROP_IN:
        return layout.skills / name
    is_shared = name in layout.shared and not layout.has_foreign_links() and (layout.tracked_skills / name).is_dir()
    return (layout.tracked_skills if is_shared else layout.home_of(name)) / name


def _candidates(parent: Path) -> list[Path]:
    """Under the drop-in skill's former name there may be somebody else's."""
    former = parent / FORMER_DROP_IN
    is_ours = is_former_drop_in(former) or not os.path.exists(former)
    return [parent / name for name in SKILL_FOLDERS] + [former] * is_ours


def _own_links(layout: Layout, parent: Path) -> list[Path]:
    links = [path for path in _candidates(parent) if path.is_symlink()]
    homes = (layout.state / "skills", layout.project_skills, layout.tracked_skills)
    return [
        link
        for link in links
        if any(os.path.realpath(link) == os.path.realpath(home / link.name) for home in homes) or _is_left_over(link)
    ]


def _is_left_over(link: Path) -> bool:
    """It led into private state that has moved since."""
    return not os.path.exists(link) and Path(os.readlink(link)).parts[-2:] == ("skills", link.name)


def _own_copies(parent: Path) -> list[Path]:
    return [path for path in _candidates(parent) if not path.is_symlink() and os.path.exists(path / COPY_MARKER)]


def _is_untracked(path: Path) -> bool:
    return not is_tracked(path.parent, path.name)


def link_folder(link: Path, target: Path) -> None:
    try:
        # Relative, so that it survives a move of the project.
        link.symlink_to(os.path.relpath(target, link.parent.resolve()), target_is_directory=True)
    except (OSError, ValueError):
        # Windows allows symlinks only in developer mode. The store keeps a marked copy up to date.
        shutil.copytree(target, link)
        (link / COPY_MARKER).touch()


def _pointer_in(project: Path) -> str:
    found = re.search(_POINTER, MarkdownFile.read(project / "AGENTS.md").text)
    return found[0] if found else ""


def _updated(layout: Layout, pointer: str) -> str:
    return pointer.replace(f"skills/{FORMER_DROP_IN}/", f"skills/{drop_in_of(layout.project_skills)}/")


def has_pointer(layout: Layout) -> bool:
    """One to a folder that has been renamed does not count."""
    return bool(pointer := _pointer_in(layout.checkout)) and pointer == _updated(layout, pointer)


def update_pointer(layout: Layout) -> list[str]:
    if not (pointer := _pointer_in(layout.checkout)) or has_pointer(layout):
        return []
    file = MarkdownFile.read(path := layout.checkout / "AGENTS.md")
    file.text = file.text.replace(pointer, _updated(layout, pointer))
    write_atomically(path.resolve(), file.to_bytes(), private=False)
    return [f"Updated the pointer to the memory in {path}"]


def add_pointer(layout: Layout) -> list[str]:
    if _pointer_in(layout.checkout):
        return update_pointer(layout)
    path, lines = layout.checkout / "AGENTS.md", render("pointer.md", skill=drop_in_of(layout.project_skills))
    file = MarkdownFile.read(path)
    file.text += (f"\n{lines}" if file.text else lines).replace("\n", file.newline)
    write_atomically(path.resolve(), file.to_bytes(), private=False)
    return [f"Added a pointer to the memory in {path}"]


def remove_pointer(project: Path) -> list[str]:
    if not _pointer_in(project):
        return []
    path = project / "AGENTS.md"
    file = MarkdownFile.read(path)
    file.text = re.sub(_POINTER, "", file.text)
    if file.text or path.is_symlink():
        write_atomically(path.resolve(), file.to_bytes(), private=False)
    else:
        path.unlink()
    return [f"Removed the pointer from {path}"]
