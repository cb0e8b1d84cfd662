"""Files that came with a clone or a pull are neither believed nor changed: ours move to private state."""

import os
import shlex
from collections.abc import Collection

from memory_skills.store.cache import read_entry, write_entry
from memory_skills.store.filenames import DROP_IN, SKILL_FOLDERS, folders_in, markdown_files
from memory_skills.store.files import read_bytes, signature, write_atomically
from memory_skills.store.git import project_git
from memory_skills.store.layout import PRIVATE_SKILLS, Layout

_CALL = r"""/memskills(\.exe)?['" ]|-m memory_skills|"memory_skills\""""


def keep_skills_private(layout: Layout) -> list[str]:
    """Returns a warning, if the repository has just taken a skill folder."""
    if DROP_IN in layout.private_folders:
        return []
    taken = set(SKILL_FOLDERS if layout.has_foreign_links() else _newly_tracked(layout)) - set(layout.private_folders)
    if not taken:
        return []
    make_private(layout, taken)
    return [
        f"{layout.project_skills} holds tracked memory files or symlinks, which are not loaded. Your own facts "
        f"are kept in {layout.state / 'skills'}. To load the tracked files too, read them and run "
        "`memskills init --share`."
    ]


def make_private(layout: Layout, folders: Collection[str]) -> None:
    """Keep our own files of these skills in private state from now on, as they were last committed."""
    for name in markdown_files(layout.history, set(folders) - set(layout.private_folders)):
        write_atomically(layout.state / "skills" / name, read_bytes(layout.history / name))
    marker = layout.state / PRIVATE_SKILLS
    before = marker.stat() if marker.exists() else None
    write_atomically(marker, " ".join(sorted({*layout.private_folders, *folders})).encode())
    if before:  # its time says up to when the project's files were ours
        os.utime(marker, ns=(before.st_atime_ns, before.st_mtime_ns))


def is_detached(layout: Layout) -> bool:
    """Whether all its files are kept apart, and nothing calls for that any longer."""
    if DROP_IN not in layout.private_folders or layout.is_without_init or layout.has_foreign_links():
        return False
    # A submodule that is not checked out is an empty folder, and only the index knows it.
    entries = project_git(layout.root, "ls-files", "--stage", "--", ".agents").splitlines()
    return not is_staged(layout) and not any(entry.startswith("160000") for entry in entries)


def is_staged(layout: Layout) -> bool:
    """Whether git has been given our own files. Sharing never takes the drop-in skill, and `git add -A` does."""
    if layout.git_dir is None or layout.shared or was_never_in_project(layout):
        return False
    listed = project_git(layout.root, "ls-files", "--", ".agents/skills")
    return all(f"/{folder}/SKILL.md" in listed for folder in folders_in(layout.project_skills))


def was_never_in_project(layout: Layout) -> bool:
    """The marker of a memory that began without `init` names no folders."""
    return bool(layout.private_folders) and not read_bytes(layout.state / PRIVATE_SKILLS)


def unstaging_advice(layout: Layout) -> list[str]:
    if not is_staged(layout):
        return []
    listed = project_git(layout.root, "ls-files", "--", ".*/skills/mem*").splitlines()
    folders = dict.fromkeys("/".join(line.split("/")[:3]) for line in listed)
    paths = [folder for folder in folders if folder.rpartition("/")[2] in folders_in(layout.project_skills)]
    # An agent's settings that call memskills do so by a path of this machine.
    settings = ["--cached", "-l", "-E", _CALL, "--", ".*.json", ".*.toml", ".*/memskills.js", "opencode.json"]
    paths += project_git(layout.root, "grep", *settings).splitlines()
    return [
        f"git tracks your personal memory files. To unstage them, run `git rm -r --cached -f {shlex.join(paths)}` "
        f"in {layout.root}. A commit that has them keeps them: amend it before you push."
    ]


def tracked_folders(layout: Layout) -> list[str]:
    parent = layout.project_skills.resolve().relative_to(layout.root).as_posix()
    listed = project_git(layout.root, "ls-files", "--", f":(icase){parent}").lower()
    return [name for name in SKILL_FOLDERS[1:] if f"/{name}/" in listed or f"/{name}\n" in listed]


def _newly_tracked(layout: Layout) -> list[str]:
    # git is asked again only when its index has changed.
    git_index = signature(layout.git_dir / "index") if layout.git_dir else ""
    if git_index == read_entry(layout, "git-index").get("signature", ""):
        return []
    tracked = tracked_folders(layout)
    if set(tracked) <= set(layout.private_folders):
        write_entry(layout, "git-index", {"signature": git_index})
    return tracked
