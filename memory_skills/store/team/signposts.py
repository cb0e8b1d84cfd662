"""Skills in `.claude/skills` that lead to the team's files, since Claude Code does not look in `.agents/skills`.

A tracked symlink is only a text file in most Windows clones, and a copy would go stale. A signpost holds no fact and
never changes. Its name is not that of a personal link, so no pull puts one in the place of the other.
"""

import os
from pathlib import Path

from memory_skills.bundled import render
from memory_skills.store.description import LEAD_IN
from memory_skills.store.files import write_atomically
from memory_skills.store.front_matter import read_front_matter
from memory_skills.store.git import project_git
from memory_skills.store.layout import Layout, is_own_folder
from memory_skills.store.markdown import skeleton

_HOME = ".claude/skills"
_PREFIX = "memory-team-"


def signpost_of(folder: str) -> str:
    return f"{_HOME}/{_PREFIX}{folder.removeprefix('memory-')}"


def add_signposts(layout: Layout, folders: list[str]) -> list[str]:
    """Returns those that it wrote. One that was committed and then deleted stays deleted."""
    written, home = [], layout.checkout / _HOME
    # git adds nothing behind a symlink, and the usual one leads to .agents/skills anyway.
    if not is_own_folder(layout.checkout, home) or any(map(_leads_elsewhere, (home.parent, home))):
        return []
    for folder in folders:
        path = layout.checkout / (name := signpost_of(folder))
        if not os.path.lexists(path) and not project_git(layout.checkout, "log", "-1", "--format=%h", "--", name):
            path.mkdir(parents=True)
            write_atomically(path / "SKILL.md", _text(folder, path.name).encode(), private=False)
            written.append(name)
    return written


def _leads_elsewhere(folder: Path) -> bool:
    return folder.is_symlink() or os.path.lexists(folder / ".git")


def _text(folder: str, name: str) -> str:
    description = (read_front_matter(skeleton(f"{folder}/SKILL.md").decode()) or {})["description"]
    return render("team-skill.md", skill=name, folder=folder, summary=description.partition(LEAD_IN)[0].strip())


def holds_only_signposts(folder: Path) -> bool:
    """Then it says nothing about which agent its user has."""
    inside = list(folder.glob("skills/*"))
    return bool(inside) and all(path.name.startswith(_PREFIX) for path in inside) and os.listdir(folder) == ["skills"]
