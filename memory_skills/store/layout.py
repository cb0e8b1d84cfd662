"""Where a memory's files are. It is read from disk once, by `layout_at`, and is a plain value after that."""

import os
from pathlib import Path

from memory_skills.errors import MemskillsError, NoMemoryError
from memory_skills.lean import NamedTuple
from memory_skills.store.filenames import (
    DROP_IN,
    FORGOTTEN_FILE,
    FORMER_DROP_IN,
    IMPORTED,
    OF_USER,
    PENDING_FILE,
    PROCEDURES,
    SCRATCH_FILE,
    SKILL_FOLDERS,
    TEAM_FOLDERS,
    TRACKED,
    is_memory_file,
    markdown_files,
)
from memory_skills.store.files import MISSING, read_bytes, signature
from memory_skills.text.plain import digest

FORMAT = 1
ERASED = "This user's memory has been erased. `Memory.for_user` begins a new one."
# In the state folder: which skills are private, which are shared, and that `sync` has brought facts in.
PRIVATE_SKILLS, SHARED, SYNCED = "apart", "share", "synced"
# Where the private state is kept. The first three name the shelf on which it lies under its project's path.
WITHOUT_INIT = "memories"  # in the user's folder, for a project that only the hooks of `init --user` have seen
WITHOUT_GIT = "projects"  # in the user's folder
OF_SUBFOLDER = "memskills-folders"  # in the git folder, for a subfolder with a memory of its own
IN_GIT = "memskills"  # in the git folder: the usual case
IN_PROJECT = ".memskills"  # among the project's files, for a program's memory outside git
USER_STORE = "user"  # in the user's folder: the store for all projects
OF_APP_USER = ".memskills-user"  # in a folder of its own under an app's root, for one user of that app
_SHELVES = (WITHOUT_INIT, WITHOUT_GIT, OF_SUBFOLDER)

COMMITTED = "committed.json"  # in the cache: each skill file's signature at the last commit


class AppChoices(NamedTuple):
    """What an app has given in code, in the place of settings and a guidance file. It is never saved."""

    model: str = ""
    api_base: str = ""
    remember: tuple[str, ...] = ()
    never_record: tuple[str, ...] = ()


class Layout(NamedTuple):
    root: Path  # the main checkout, which holds the skill files
    checkout: Path  # the checkout in use: the root, or a linked worktree
    git_dir: Path | None
    state: Path
    kind: str
    private_folders: tuple[str, ...]  # skills that are kept in private state, since the repository has its own
    shared: tuple[str, ...]  # skills whose facts go into the repository
    is_synced: bool  # another machine's facts have come in
    user: "Layout | None"  # the user's store, if there is one and this is a project's
    chosen: AppChoices = AppChoices()

    def reread(self) -> "Layout":
        """For a process that runs on: another may have shared the memory since, or made the user's store."""
        return self.kept_in(self.state)

    def kept_in(self, state: Path) -> "Layout":
        return layout_at(self.root, self.checkout, self.git_dir, state)._replace(chosen=self.chosen)

    @property
    def skills(self) -> Path:
        """Where the skill folders are, unless only some of them are private."""
        return self.home_of(SKILL_FOLDERS[0])

    @property
    def project_skills(self) -> Path:
        return self.root / ".agents" / "skills"

    @property
    def tracked_skills(self) -> Path:
        return self.checkout / ".agents" / "skills"

    @property
    def history(self) -> Path:
        return self.state / "history"

    @property
    def cache(self) -> Path:
        return self.state / "cache"

    @property
    def is_merged(self) -> bool:
        """Whether facts from a teammate or another machine may be among its own."""
        return bool(self.shared) or self.is_synced

    @property
    def is_user_store(self) -> bool:
        return self.kind == USER_STORE

    @property
    def is_of_app_user(self) -> bool:
        return self.kind == OF_APP_USER

    @property
    def is_without_init(self) -> bool:
        return self.kind == WITHOUT_INIT

    @property
    def is_in_project(self) -> bool:
        return self.kind == IN_PROJECT

    @property
    def is_kept_by_path(self) -> bool:
        """So it has to follow a rename."""
        return self.kind in _SHELVES

    @property
    def is_in_git_folder(self) -> bool:
        return str(self.state).startswith(f"{self.git_dir}{os.sep}")

    def home_of(self, folder: str) -> Path:
        return self.state / "skills" if folder in self.private_folders else self.project_skills

    def path(self, name: str) -> Path:
        if name.startswith(OF_USER):
            return (self.user or user_layout()).path(name.removeprefix(OF_USER))
        if name.startswith(TRACKED):
            return self.tracked_skills / name.removeprefix(TRACKED)
        if name == SCRATCH_FILE:
            return self.state / name
        return (
            self.history / name
            if name in (PENDING_FILE, FORGOTTEN_FILE) or name.startswith(PROCEDURES)
            else self.home_of(name.partition("/")[0]) / name
        )

    def session_file(self, name: str) -> Path:
        # The host chooses the name, so it is not used as a path.
        return self.cache / "sessions" / f"{digest(name)}.json"

    def exists(self) -> bool:
        return os.path.isfile(f"{self.state}/format")

    def read_branch(self) -> str:
        """Empty without git."""
        head = read_bytes(git_dir_of(self.checkout) / "HEAD").decode("utf-8", "replace").strip()
        if head == "ref: refs/heads/.invalid":  # which git leaves there for its older versions
            from memory_skills.store.reftable import read_head

            head = read_head(git_dir_of(self.checkout) / "reftable")
        return head.removeprefix("ref: refs/heads/")

    def is_private(self, name: str) -> bool:
        return self.state in self.path(name).parents

    def trusted_tracked_files(self) -> list[str]:
        """The repository's own memory files, once `init --share` has allowed them."""
        if not self.shared or self.has_foreign_links():
            return []
        return [TRACKED + name for name in markdown_files(self.tracked_skills, self.private_folders)]

    def tracked_signatures(self) -> dict[str, str]:
        home = str(self.tracked_skills)
        return {name: signature(f"{home}/{name.removeprefix(TRACKED)}") for name in self.trusted_tracked_files()}

    def has_foreign_links(self) -> bool:
        """Whether a symlink, a submodule or a stray file would lead our reads and writes somewhere else."""
        return any(map(_has_foreign_links, {self.root, self.checkout}))

    def skill_files(self) -> list[str]:
        """The markdown files of all four categories."""
        return list(self.signatures())

    def signatures(self) -> dict[str, str]:
        """Of each skill file. With strings for paths, since there may be hundreds."""
        private = self.private_folders
        homes = {str(self.state / "skills"): private, str(self.project_skills): set(SKILL_FOLDERS) - set(private)}
        return {
            name: signature(f"{home}/{name}") for home, some in homes.items() for name in markdown_files(home, some)
        }

    def check_format(self) -> None:
        if not self.exists() and self.is_of_app_user:
            raise NoMemoryError(ERASED)
        if not self.exists():
            raise NoMemoryError(f"No memory in {self.root}. Run `memskills init` there.")
        if self.is_in_project and (link := _first_symlink(self.state)):
            raise MemskillsError(f"{link} is a symlink, and private state must not lead elsewhere. Remove it.")
        found = read_bytes(self.state / "format").decode("ascii", "replace").strip()
        if found != str(FORMAT):
            raise MemskillsError(
                f"The memory in {self.state} has format {found!r}, and this memskills reads format {FORMAT}. "
                "Upgrade memskills; nothing was changed."
            )


def layout_at(root: Path, checkout: Path, git_dir: Path | None, state: Path) -> Layout:
    """With strings for paths, since every hook asks."""
    users = _user_state()
    kind = USER_STORE if state == users else _kind_of(state)
    private, shared = _listed(f"{state}/{PRIVATE_SKILLS}", SKILL_FOLDERS), _listed(f"{state}/{SHARED}", TEAM_FOLDERS)
    user = user_layout() if kind not in (USER_STORE, OF_APP_USER) and os.path.isfile(f"{users}/format") else None
    return Layout(root, checkout, git_dir, state, kind, private, shared, os.path.exists(f"{state}/{SYNCED}"), user)


def _kind_of(state: Path) -> str:
    if state.name in (IN_GIT, IN_PROJECT, OF_APP_USER):
        return state.name
    return state.parent.name


def _listed(marker: str, default: tuple[str, ...]) -> tuple[str, ...]:
    try:
        with open(marker, encoding="utf-8") as file:
            return tuple(DROP_IN if name == FORMER_DROP_IN else name for name in file.read().split()) or default
    except MISSING:
        return ()


def _has_foreign_links(project: Path) -> bool:
    skills = project / ".agents" / "skills"
    folders = [skills / folder for folder in SKILL_FOLDERS[1:]]
    if not is_own_folder(project, skills) or any(map(_is_checkout, [skills.parent, skills, *folders])):
        return True
    inner = [*folders, *(folder / "references" for folder in folders), skills / IMPORTED]
    if any(os.path.islink(path) or os.path.isfile(path) or _is_checkout(path) for path in inner):
        return True
    # Only a link by the name of a file that is read or written counts. An editor's lock is a link too.
    lists = [folder for folder in inner[len(folders) :] if folder.is_dir()]
    return any(os.path.islink(folder / "SKILL.md") for folder in folders) or any(
        entry.is_symlink() and is_memory_file(entry.name) for folder in lists for entry in list(os.scandir(folder))
    )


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


def home() -> Path:
    """The user's folder of memskills."""
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "memskills")
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("MEMSKILLS_HOME") or default)))


def user_layout() -> Layout:
    """The store for all of the user's projects."""
    state = _user_state()
    return layout_at(state.parent, state.parent, None, state)


def _user_state() -> Path:
    return home() / USER_STORE / "state"


def key_of(folder: Path) -> str:
    return f"{folder.name[:40]}-{digest(str(folder))}"


def git_dir_of(checkout: Path) -> Path:
    marker = checkout / ".git"
    return marker if marker.is_dir() else named_in(marker) or marker


def named_in(pointer: Path) -> Path | None:
    """The folder named by one of git's pointer files. Asking git itself would cost a hook a process."""
    target = os.fsdecode(read_bytes(pointer)).strip().removeprefix("gitdir:").strip()
    return (pointer.parent / target).resolve() if target else None
