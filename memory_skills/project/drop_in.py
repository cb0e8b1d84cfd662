"""Renaming the drop-in skill from `memory`, under which it takes over Claude Code's own `/memory`."""

import os
import re
from pathlib import Path

from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install import skill_links
from memory_skills.store.filenames import DROP_IN, FORMER_DROP_IN, drop_in_of, is_former_drop_in
from memory_skills.store.files import write_atomically
from memory_skills.store.git import exclude, is_tracked, project_git
from memory_skills.store.layout import Layout, layout_at
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.private_skills import is_staged
from memory_skills.store.store import Store

_PROJECT_SKILLS = ".agents/skills"


def rename_drop_in(store: Store) -> list[str]:
    """Returns a line for each change, and for what the user has to move."""
    with store.locked() as layout:
        changes = _move(layout.state / "skills")
        checkouts = _checkouts(layout)
        changes += [change for place in checkouts for change in _rename_in(place)]
        for former in (f"{folder}/{FORMER_DROP_IN}" for folder in _skill_homes(layout)):
            if not any(os.path.lexists(place.checkout / former) for place in checkouts):
                exclude(layout, [former], present=False)
        changes += skill_links.update_pointer(layout) if changes else []
        return changes + _advice(layout)


def _checkouts(layout: Layout) -> list[Layout]:
    """The main one first. Links in the others lead to it, and git has one list of excluded files for all."""
    inner = project_git(layout.checkout, "rev-parse", "--show-prefix").removesuffix("\n")
    listed = re.findall(r"(?m)^worktree (.*)", project_git(layout.checkout, "worktree", "list", "--porcelain"))
    folders = dict.fromkeys([layout.root, layout.checkout, *(Path(top, inner) for top in listed)])
    return [layout_at(layout.root, folder, layout.git_dir, layout.state) for folder in folders if folder.is_dir()]


def _skill_homes(layout: Layout) -> list[str]:
    folders = dict.fromkeys([_PROJECT_SKILLS, *(host_named(name).SKILLS for name in HOSTS)])
    return [folder for folder in folders if folder and not skill_links.is_unusable(layout, folder)]


def _rename_in(layout: Layout) -> list[str]:
    changes = []
    for folder in _skill_homes(layout):
        parent = layout.checkout / folder
        if not os.path.lexists(parent / FORMER_DROP_IN) or is_tracked(parent, FORMER_DROP_IN):
            continue
        done = _move(parent)
        if folder != _PROJECT_SKILLS:
            done += skill_links.rename_link(layout, folder)
        elif done:
            exclude(layout, [f"{folder}/{DROP_IN}"])
        changes += done
    return changes


def _move(parent: Path) -> list[str]:
    old = parent / FORMER_DROP_IN
    if drop_in_of(parent) != FORMER_DROP_IN or old.is_symlink() or (old / "SKILL.md").is_symlink():
        return []
    _rename_inside(old / "SKILL.md")
    old.rename(parent / DROP_IN)
    return [f"Renamed the skill {old} to {DROP_IN}"]


def _advice(layout: Layout) -> list[str]:
    """For the first that is left, since the others may be links to it. What was staged by mistake has its own."""
    left = (layout.checkout / folder / FORMER_DROP_IN for folder in _skill_homes(layout))
    if not (old := next(filter(is_former_drop_in, left), None)) or is_staged(layout):
        return []
    if os.path.lexists(old.with_name(DROP_IN)):
        fix = f"{DROP_IN} is beside it: copy your edits there, and delete {old.name}"
    else:
        move = "git mv" if is_tracked(old.parent, old.name) else "mv"
        fix = f"Run `{move} {old.name} {DROP_IN}` in {old.parent}, and write `name: {DROP_IN}` in its SKILL.md"
    return [f"Left {old} as it is, though it hides Claude Code's own /memory. {fix}. Then run `memskills init` again."]


def _rename_inside(path: Path) -> None:
    file, before = MarkdownFile.read(path), path.stat()
    file.text = re.sub(rf"""(?m)^(name:\s*["']?){FORMER_DROP_IN}(?![\w-])""", rf"\g<1>{DROP_IN}", file.text, count=1)
    write_atomically(path, file.to_bytes(), private=False)
    os.utime(
        path, ns=(before.st_atime_ns, before.st_mtime_ns)
    )  # in private state it says when the files were set apart
