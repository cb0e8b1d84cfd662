"""Making the learned skills known to a host that reads only a skills folder of its own."""

import os
from pathlib import Path

from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install.skill_links import is_unusable, link_folder
from memory_skills.store.filenames import PROCEDURES
from memory_skills.store.files import read_bytes, remove_tree, write_atomically
from memory_skills.store.git import exclude, is_tracked
from memory_skills.store.layout import Layout
from memory_skills.store.procedures import APPROVED, is_learned, read_procedures, skill_path
from memory_skills.store.settings import saved_settings
from memory_skills.store.state import UNINSTALLED
from memory_skills.store.store import COPY_MARKER


def link_procedures(layout: Layout, *, present: bool = True) -> None:
    """Bring the links into line with the approved skills. Safe to repeat."""
    present = present and not (layout.state / UNINSTALLED).exists()
    approved = read_procedures(layout, APPROVED) if present else {}
    names = [name for name in approved if is_learned(read_bytes(skill_path(layout, name)))]
    if not (names or (layout.history / PROCEDURES).is_dir()):
        return
    for key in HOSTS:
        host = host_named(key)
        is_used = key in saved_settings(layout).get("hosts", []) or host.user_folder().is_dir()
        for place in {layout, layout._replace(checkout=layout.root)} if host.SKILLS else ():
            if not is_unusable(place, host.SKILLS) and (is_used or (place.checkout / host.SKILLS).is_dir()):
                _link_in(place, host.SKILLS, names)


def _link_in(layout: Layout, folder: str, names: list[str]) -> None:
    parent = layout.checkout / folder
    if parent.resolve() == layout.project_skills.resolve():
        return
    for link in (path for path in list(parent.glob("*")) if _is_stale(layout, path, names)):
        remove_tree(link)
        exclude(layout, [f"{folder}/{link.name}"], present=False)
    for name in (name for name in names if not os.path.lexists(parent / name)):
        parent.mkdir(parents=True, exist_ok=True)
        exclude(layout, [f"{folder}/{name}"])
        link_folder(parent / name, layout.project_skills / name)
        if not (parent / name).is_symlink():
            write_atomically(parent / name / COPY_MARKER, read_bytes(parent / name / "SKILL.md"))


def _is_stale(layout: Layout, link: Path, names: list[str]) -> bool:
    """A copy's marker holds the text as it was copied, so that one which a person has edited stays."""
    if "-" not in link.name or link.name.startswith("memory-"):  # no learned skill has such a name
        return False
    skill = skill_path(layout, link.name)
    if link.is_symlink():
        is_ours = os.path.realpath(link) == os.path.realpath(skill.parent)
        is_stale = is_ours and link.name not in names and (not skill.exists() or is_learned(read_bytes(skill)))
    else:
        copied = read_bytes(link / COPY_MARKER)
        is_ours = is_learned(copied) and copied == read_bytes(link / "SKILL.md")
        is_stale = is_ours and (link.name not in names or copied != read_bytes(skill))
    return is_stale and not is_tracked(link.parent, link.name)
