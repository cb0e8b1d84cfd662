"""Setting a clone up to share its memory with a team."""

import shutil

from memory_skills.errors import MemskillsError
from memory_skills.store.files import write_atomically
from memory_skills.store.git import is_tracked, pattern_of, project_git, set_lines
from memory_skills.store.ignoring import exclude
from memory_skills.store.layout import Layout
from memory_skills.store.private_skills import set_apart
from memory_skills.store.restore import skeleton
from memory_skills.store.store import Store
from memory_skills.store.team.publishing import SHARED_PATHS, publish


def start_sharing(store: Store, folders: list[str]) -> list[str]:
    """Returns a line for each fact that it wrote to the repository's files."""
    layout = store.layout
    if layout.git_dir is None:
        raise MemskillsError("Sharing needs a git repository. Run `git init`, then try again.")
    with store.writing():
        new = set(folders) - set(layout.shared)
        # The team's files start empty: prose, past versions and topic names may all be personal.
        for folder in new - set(layout.apart):
            shutil.copytree(
                layout.project_skills / folder, layout.state / "skills" / folder, symlinks=True, dirs_exist_ok=True
            )
            shutil.rmtree(layout.project_skills / folder)
        set_apart(layout, new)
        write_atomically(layout.state / "share", " ".join(sorted({*layout.shared, *new})).encode())
        exclude(layout, [f".agents/skills/{folder}" for folder in new], present=False)
        # Beside a team's files, an untracked one would make the pull refuse that brings theirs.
        if not is_tracked_by_repository(layout) and not layout.has_foreign_links():
            for name in (f"{folder}/SKILL.md" for folder in new if not (layout.tracked_skills / folder).exists()):
                write_atomically(layout.tracked_skills / name, skeleton(name), private=False)
            return publish(store)
    return []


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
