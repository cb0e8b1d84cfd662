"""Where a project's memory lives."""

import os
from pathlib import Path
from typing import NamedTuple

from memory_skills.errors import MemskillsError, NoMemoryError
from memory_skills.store.files import read_bytes

FORMAT = 1
CATEGORIES = ("identity", "knowledge", "lessons", "preferences")
SKILL_FOLDERS = ("memory", *(f"memory-{category}" for category in CATEGORIES))

# Files are named relative to the skills folder. These three are private and live in the state folder.
PENDING = "pending.md"
FORGOTTEN = "forgotten.md"
SCRATCH = "scratch.md"
TRACKED = "tracked/"  # before the name of a file that belongs to the repository


def skill_file(category: str) -> str:
    return f"memory-{category}/SKILL.md"


def superseded_file(category: str) -> str:
    return f"memory-{category}/references/superseded.md"


class Layout(NamedTuple):
    root: Path  # the main checkout, which holds the skill files
    checkout: Path  # the checkout in use: the root, or a linked worktree
    git_dir: Path | None
    state: Path

    @property
    def skills(self) -> Path:
        return self.state / "skills" if self.is_apart else self.project_skills

    @property
    def project_skills(self) -> Path:
        return self.root / ".agents" / "skills"

    @property
    def is_apart(self) -> bool:
        """Whether the skill files are kept in private state, because the repository brought its own."""
        return os.path.exists(os.path.join(self.state, "apart"))

    @property
    def history(self) -> Path:
        return self.state / "history"

    @property
    def exists(self) -> bool:
        return (self.state / "format").is_file()

    def path(self, name: str) -> Path:
        if name.startswith(TRACKED):
            return self.project_skills / name.removeprefix(TRACKED)
        if name == SCRATCH:
            return self.state / name
        return self.history / name if name in (PENDING, FORGOTTEN) else self.skills / name

    def is_private(self, name: str) -> bool:
        return self.state in self.path(name).parents

    def trusted_tracked_files(self) -> list[str]:
        """The repository's own memory files, once `init --share` has allowed them. They are read, never written."""
        if not (self.state / "share").exists() or not self.is_apart or self.has_foreign_links():
            return []
        return [TRACKED + name for name in markdown_files(self.project_skills)]

    def has_foreign_links(self) -> bool:
        """Whether a symlink would lead our reads and writes somewhere else."""
        skills = self.project_skills.resolve()
        if not skills.is_relative_to(self.root) or ".git" in skills.relative_to(self.root).parts:
            return True
        inner = (f"{folder}/{part}" for folder in SKILL_FOLDERS[1:] for part in ("", "SKILL.md", "references"))
        folders = [skills / folder / "references" for folder in SKILL_FOLDERS[1:]]
        return any((skills / name).is_symlink() for name in inner) or any(
            path.is_symlink() for folder in folders for path in folder.glob("*.md")
        )

    def skill_files(self) -> list[str]:
        """The markdown files of all four categories."""
        return markdown_files(self.skills)

    def check_format(self) -> None:
        if not self.exists:
            raise NoMemoryError(f"No memory in {self.root}. Run `memskills init` there.")
        found = read_bytes(self.state / "format").decode("ascii", "replace").strip()
        if found != str(FORMAT):
            raise MemskillsError(
                f"The memory in {self.state} has format {found!r}, and this memskills reads format {FORMAT}. "
                "Upgrade memskills; nothing was changed."
            )


def markdown_files(skills: Path) -> list[str]:
    names = []
    for folder in SKILL_FOLDERS[1:]:
        references = skills / folder / "references"
        topics = sorted(os.listdir(references)) if references.is_dir() else []
        names.append(f"{folder}/SKILL.md")
        names += [f"{folder}/references/{name}" for name in topics if name.endswith(".md") and name[0] != "."]
    return [name for name in names if (skills / name).is_file() and not (skills / name).is_symlink()]


def locate(start: Path) -> Layout:
    """The memory that serves `start`, whether or not it exists yet."""
    start = start.resolve()
    folders = [start, *start.parents]
    checkout = next((folder for folder in folders if (folder / ".git").exists()), None)
    if checkout is None:
        root = next((folder for folder in folders if (folder / ".memskills" / "format").is_file()), start)
        return Layout(root, root, None, root / ".memskills")
    own_git_dir = _git_dir_of(checkout)
    common = _named_in(own_git_dir / "commondir") or own_git_dir
    root = checkout if common == own_git_dir else common.parent if common.name == ".git" else common
    # A memory made before `git init` stays where it is. One that came with a clone is not ours to trust.
    for folder in [*folders[: folders.index(checkout)], root]:
        if (folder / ".memskills" / "format").is_file() and b".memskills" not in read_bytes(own_git_dir / "index"):
            return Layout(folder, checkout if folder == root else folder, common, folder / ".memskills")
    return Layout(root, checkout, common, common / "memskills")


def _git_dir_of(checkout: Path) -> Path:
    marker = checkout / ".git"
    return marker if marker.is_dir() else _named_in(marker) or marker


def _named_in(pointer: Path) -> Path | None:
    """The folder named by one of git's pointer files. Asking git itself would cost a hook a process."""
    target = os.fsdecode(read_bytes(pointer)).strip().removeprefix("gitdir:").strip()
    return (pointer.parent / target).resolve() if target else None
