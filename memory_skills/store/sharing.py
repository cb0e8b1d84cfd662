"""Setting a clone up to share its memory with a team."""

import re
import shutil

from memory_skills.errors import MemskillsError
from memory_skills.store.apart import set_apart
from memory_skills.store.facts import format_bullet
from memory_skills.store.files import write_atomically
from memory_skills.store.git import is_tracked, pattern_of, project_git, set_lines
from memory_skills.store.layout import (
    IMPORTED,
    Layout,
    markdown_files,
)
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.publishing import LOCAL_PATH, SHARED_PATHS, as_shared, is_shareable, save_tracked
from memory_skills.store.store import Store


def start_sharing(store: Store, folders: list[str]) -> bool:
    """Returns whether that changed anything."""
    layout = store.layout
    if layout.git_dir is None:
        raise MemskillsError("Sharing needs a git repository. Run `git init`, then try again.")
    with store.writing():
        if not (new := set(folders) - set(layout.shared)):
            return False
        ours = new - set(layout.apart)
        set_apart(store.layout, new)
        write_atomically(layout.state / "share", " ".join(sorted({*layout.shared, *new})).encode())
        set_lines(layout, "exclude", [pattern_of(layout, f".agents/skills/{folder}") for folder in new], present=False)
        _hand_over(layout, ours)
    return True


def _hand_over(layout: Layout, folders: set[str]) -> None:
    """The files that were private stay where they are, prose and all, without what must not be shared."""
    if is_tracked_by_repository(layout):
        # An untracked file here would make the pull refuse that brings the team's.
        for folder in folders:
            shutil.rmtree(layout.project_skills / folder, ignore_errors=True)
        return
    if IMPORTED.partition("/")[0] in folders:
        shutil.rmtree(layout.project_skills / IMPORTED, ignore_errors=True)
    names = markdown_files(layout.project_skills, folders)
    files = {name: MarkdownFile.read(layout.project_skills / name) for name in names}
    for name, file in files.items():
        facts = file.facts(name)
        file.edit({fact.bullet for fact in facts if not is_shareable(layout, fact)})
        file.replace({fact.bullet: format_bullet(as_shared(fact)) for fact in facts if as_shared(fact) != fact})
        file.text = "".join(line for line in file.text.splitlines(True) if not re.search(LOCAL_PATH, line))
    if layout.checkout != layout.root:
        # They are committed from this worktree, and must not stand in the way when that is merged.
        for folder in folders:
            shutil.rmtree(layout.project_skills / folder, ignore_errors=True)
    save_tracked(layout.tracked_skills, files, is_large=True)


def is_tracked_by_repository(layout: Layout) -> bool:
    return layout.git_dir is not None and is_tracked(layout.checkout, SHARED_PATHS)


def set_merge_driver(layout: Layout, command: str) -> None:
    """In the clone's own config, since git runs no driver that a repository names. An empty command removes it."""
    patterns = [pattern_of(layout, SHARED_PATHS) + "/**/*.md merge=memskills"]
    set_lines(layout, "attributes", patterns, present=bool(command))
    if not command:
        project_git(layout.checkout, "config", "--local", "--remove-section", "merge.memskills")
    elif project_git(layout.checkout, "config", "--local", "merge.memskills.driver").strip() != command:
        project_git(layout.checkout, "config", "--local", "merge.memskills.driver", command)
