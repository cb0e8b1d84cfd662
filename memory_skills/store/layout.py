"""Where a project's memory lives."""

import os
from collections.abc import Collection
from pathlib import Path

from memory_skills.errors import MemskillsError, NoMemoryError
from memory_skills.lean import NamedTuple
from memory_skills.store.files import MISSING, read_bytes, signature
from memory_skills.text.plain import digest

FORMAT = 1
CATEGORIES = ("identity", "knowledge", "lessons", "preferences")
SKILL_FOLDERS = ("memory", *(f"memory-{category}" for category in CATEGORIES))
TEAM_FOLDERS = ("memory-knowledge", "memory-lessons")

# Files are named relative to the skills folder. These three are private and live in the state folder.
PENDING_FILE = "pending.md"
FORGOTTEN_FILE = "forgotten.md"
SCRATCH_FILE = "scratch.md"
TRACKED = "tracked/"  # before the name of a file that belongs to the repository
OF_USER = "user/"  # before the name of a file of the user's store
IMPORTED = "memory-knowledge/references/imported/"
SYNCED = "synced"  # in the state folder, once another machine's facts have come in
SOURCES = "sources.jsonl"  # in the state folder: the quote behind each fact
IMPORTS = "imports.json"  # in the state folder: the sources that are followed
UNINSTALLED = "uninstalled"  # in the state folder, for hooks that stay behind for other projects
COMMITTED = "committed.json"  # in the state folder: each file's signature at the last commit
UNFINISHED = "change.json"  # in the state folder, while a change is being carried out
LEARN_LOCK = "learn.lock"
_GUESTS = "memories"


def skill_file(category: str) -> str:
    return f"memory-{category}/SKILL.md"


def unprefixed(name: str) -> str:
    return name.removeprefix(TRACKED).removeprefix(OF_USER)


def holds_superseded(name: str) -> bool:
    """superseded.md, or one of the numbered files that take its oldest lines."""
    return "/superseded" in name and name.rpartition("/")[2].removesuffix(".md").rstrip("-0123456789") == "superseded"


def superseded_file(category: str) -> str:
    return f"memory-{category}/references/superseded.md"


class Layout(NamedTuple):
    root: Path  # the main checkout, which holds the skill files
    checkout: Path  # the checkout in use: the root, or a linked worktree
    git_dir: Path | None
    state: Path

    @property
    def skills(self) -> Path:
        """Where the skill folders are, but for those that are `apart`."""
        return self.home_of(SKILL_FOLDERS[0])

    @property
    def project_skills(self) -> Path:
        return self.root / ".agents" / "skills"

    @property
    def tracked_skills(self) -> Path:
        return self.checkout / ".agents" / "skills"

    @property
    def apart(self) -> list[str]:
        """The skill folders that are kept in private state, because the repository has its own of that name."""
        return self._listed("apart", SKILL_FOLDERS)

    @property
    def shared(self) -> list[str]:
        """The skill folders whose facts go into the repository."""
        return self._listed("share", TEAM_FOLDERS)

    @property
    def is_merged(self) -> bool:
        """Whether facts from a teammate or another machine may be among its own."""
        return bool(self.shared) or (self.state / SYNCED).exists()

    def _listed(self, marker: str, default: tuple[str, ...]) -> list[str]:
        try:
            with open(f"{self.state}/{marker}", encoding="utf-8") as file:
                return file.read().split() or list(default)
        except MISSING:
            return []

    def home_of(self, folder: str) -> Path:
        return self.state / "skills" if folder in self.apart else self.project_skills

    @property
    def user(self) -> "Layout | None":
        """The user's store, if there is one and this is a project's."""
        return user if (user := user_layout()).exists and user != self else None

    @property
    def is_guest(self) -> bool:
        """Whether it is kept in the user's folder, because the project has had no `init`."""
        return self.state.parent == home() / _GUESTS

    @property
    def history(self) -> Path:
        return self.state / "history"

    @property
    def exists(self) -> bool:
        return (self.state / "format").is_file()

    def path(self, name: str) -> Path:
        if name.startswith(OF_USER):
            return user_layout().path(name.removeprefix(OF_USER))
        if name.startswith(TRACKED):
            return self.tracked_skills / name.removeprefix(TRACKED)
        if name == SCRATCH_FILE:
            return self.state / name
        return (
            self.history / name
            if name in (PENDING_FILE, FORGOTTEN_FILE)
            else self.home_of(name.partition("/")[0]) / name
        )

    def session_file(self, name: str) -> Path:
        # The host chooses the name, so it is not used as a path.
        return self.state / "sessions" / f"{digest(name)}.json"

    @property
    def branch(self) -> str:
        """Empty without git."""
        head = read_bytes(_git_dir_of(self.checkout) / "HEAD").decode("utf-8", "replace").strip()
        return head.removeprefix("ref: refs/heads/")

    def is_private(self, name: str) -> bool:
        return self.state in self.path(name).parents

    def trusted_tracked_files(self) -> list[str]:
        """The repository's own memory files, once `init --share` has allowed them."""
        if not self.shared or self.has_foreign_links():
            return []
        return [TRACKED + name for name in markdown_files(self.tracked_skills, self.apart)]

    def has_foreign_links(self) -> bool:
        """Whether a symlink, a submodule or a stray file would lead our reads and writes somewhere else."""
        return any(map(_has_foreign_links, {self.root, self.checkout}))

    def skill_files(self) -> list[str]:
        """The markdown files of all four categories."""
        return list(self.signatures())

    def signatures(self) -> dict[str, str]:
        """Of each skill file. With strings for paths, since there may be hundreds."""
        apart = self.apart
        homes = {str(self.state / "skills"): apart, str(self.project_skills): set(SKILL_FOLDERS) - set(apart)}
        return {
            name: signature(f"{home}/{name}") for home, some in homes.items() for name in markdown_files(home, some)
        }

    def check_format(self) -> None:
        if not self.exists:
            raise NoMemoryError(f"No memory in {self.root}. Run `memskills init` there.")
        if self.state.name == ".memskills" and (link := _first_symlink(self.state)):
            raise MemskillsError(f"{link} is a symlink, and private state must not lead elsewhere. Remove it.")
        found = read_bytes(self.state / "format").decode("ascii", "replace").strip()
        if found != str(FORMAT):
            raise MemskillsError(
                f"The memory in {self.state} has format {found!r}, and this memskills reads format {FORMAT}. "
                "Upgrade memskills; nothing was changed."
            )


def _has_foreign_links(project: Path) -> bool:
    skills = project / ".agents" / "skills"
    folders = [skills / folder for folder in SKILL_FOLDERS[1:]]
    if not is_own_folder(project, skills) or any(map(_is_checkout, [skills.parent, skills, *folders])):
        return True
    inner = [*folders, *(folder / "references" for folder in folders), skills / IMPORTED]
    if any(os.path.islink(path) or os.path.isfile(path) or _is_checkout(path) for path in inner):
        return True
    return any(entry.is_symlink() for folder in inner if folder.is_dir() for entry in list(os.scandir(folder)))


def is_own_folder(project: Path, folder: Path) -> bool:
    """Whether this is, or can be made, a folder among the project's files, once symlinks are followed."""
    real = Path(os.path.realpath(folder))
    if not real.is_relative_to(project) or ".git" in (part.lower() for part in real.relative_to(project).parts):
        return False
    return os.path.isdir(next(path for path in (folder, *folder.parents) if os.path.lexists(path)))


def _is_checkout(folder: Path) -> bool:
    """A submodule has a file there. A repository that the user made by hand has a folder."""
    return os.path.isfile(folder / ".git")


def _first_symlink(state: Path) -> Path | None:
    """A state folder among the project's files may have come with them in an archive."""
    if state.is_symlink():
        return state
    for folder, inner, files in os.walk(state):
        if link := next((name for name in inner + files if os.path.islink(os.path.join(folder, name))), None):
            return Path(folder, link)
        if folder.endswith("objects"):
            inner.clear()  # too many for a hook, and git never opens them for writing
    return None


def markdown_files(skills: Path | str, folders: Collection[str] = SKILL_FOLDERS) -> list[str]:
    # Strings rather than paths: every hook calls this several times.
    names, root = [], os.fspath(skills)
    for folder in (folder for folder in SKILL_FOLDERS[1:] if folder in folders):
        names += _markdown_in(root, f"{folder}/", only="SKILL.md") + _markdown_in(root, f"{folder}/references/")
        names += _markdown_in(root, IMPORTED) if IMPORTED.startswith(folder) else []
    return names


def _markdown_in(root: str, folder: str, only: str = "") -> list[str]:
    try:
        with os.scandir(f"{root}/{folder}") as entries:
            names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except MISSING:
        return []
    return [folder + name for name in sorted(names) if name.endswith(".md") and name[0] != "." and only in ("", name)]


def is_document(name: str) -> bool:
    return IMPORTED in name


def home() -> Path:
    """The user's folder of memskills."""
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "memskills")
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("MEMSKILLS_HOME") or default)))


def user_layout() -> Layout:
    """The store for all of the user's projects."""
    folder = home() / "user"
    return Layout(folder, folder, None, folder / "state")


def as_guest(layout: Layout) -> Layout:
    return layout._replace(state=home() / _GUESTS / f"{layout.root.name[:40]}-{digest(str(layout.root))}")


def locate(start: Path) -> Layout:
    """The memory that serves `start`. If there is none yet, the one that `init` would make."""
    own = own_layout(start)
    return guest if not own.exists and (guest := as_guest(own)).exists else own


def own_layout(start: Path) -> Layout:
    """The memory in the project that `start` belongs to, whether or not it exists."""
    start = start.resolve()
    if start.name == "user" and start == user_layout().root.resolve():
        return user_layout()
    folders = [start, *start.parents]
    checkout = next((folder for folder in folders if (folder / ".git").exists()), None)
    if checkout is None:
        root = next((folder for folder in folders if (folder / ".memskills" / "format").is_file()), start)
        return Layout(root, root, None, root / ".memskills")
    own_git_dir = _git_dir_of(checkout)
    common = _named_in(own_git_dir / "commondir") or own_git_dir
    root = checkout if common == own_git_dir else common.parent if common.name == ".git" else common
    for folder in [*folders[: folders.index(checkout)], root]:
        if _was_made_here(folder / ".memskills", own_git_dir):
            return Layout(folder, checkout if folder == root else folder, common, folder / ".memskills")
    return Layout(root, checkout, common, common / "memskills")


def _was_made_here(state: Path, git_dir: Path) -> bool:
    """A memory made before `git init` stays where it is. One that came with a clone is not ours to trust."""
    if not os.path.isfile(state / "format") or state.is_symlink() or b".memskills" in read_bytes(git_dir / "index"):
        return False
    # An index may abbreviate names. But git checks out no .git folder, nor, as a rule, one for its owner alone.
    has_history = (state / "history" / ".git").is_dir() and not (state / "history").is_symlink()
    return has_history or not state.stat().st_mode & 0o077


def _git_dir_of(checkout: Path) -> Path:
    marker = checkout / ".git"
    return marker if marker.is_dir() else _named_in(marker) or marker


def _named_in(pointer: Path) -> Path | None:
    """The folder named by one of git's pointer files. Asking git itself would cost a hook a process."""
    target = os.fsdecode(read_bytes(pointer)).strip().removeprefix("gitdir:").strip()
    return (pointer.parent / target).resolve() if target else None
