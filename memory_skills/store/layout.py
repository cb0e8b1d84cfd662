"""Where a project's memory lives."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_skills.errors import MemskillsError, NoMemoryError
from memory_skills.lean import NamedTuple
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    IMPORTED,
    OF_USER,
    PENDING_FILE,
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
SYNCED = "synced"  # in the state folder, once another machine's facts have come in
SOURCES = "sources.jsonl"  # in the state folder: the quote behind each fact
IMPORTS = "imports.json"  # in the state folder: the sources that are followed
UNINSTALLED = "uninstalled"  # in the state folder, for hooks that stay behind for other projects
COMMITTED = "committed.json"  # in the state folder: each file's signature at the last commit
UNFINISHED = "change.json"  # in the state folder, while a change is being carried out
LEARN_LOCK = "learn.lock"
MOVED_FROM = "moved-from"  # in the state folder, until all that follows its move is done
# Shelves hold state folders under their projects' paths: two in the user's folder, and one in a git folder.
_GUESTS, _WITHOUT_GIT, _SUBFOLDERS = "memories", "projects", "memskills-folders"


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
        return self.state.parent.name == _GUESTS and self.state.parent.parent == home()

    @property
    def is_shelved(self) -> bool:
        """Whether it is found by the project's path, and so has to follow a rename."""
        return self.state.parent.name in (_GUESTS, _WITHOUT_GIT, _SUBFOLDERS) and "-" in self.state.name

    @property
    def is_in_git_folder(self) -> bool:
        return str(self.state).startswith(f"{self.git_dir}{os.sep}")

    @property
    def is_self_contained(self) -> bool:
        return self.state.name == ".memskills"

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
        apart = self.apart
        homes = {str(self.state / "skills"): apart, str(self.project_skills): set(SKILL_FOLDERS) - set(apart)}
        return {
            name: signature(f"{home}/{name}") for home, some in homes.items() for name in markdown_files(home, some)
        }

    def check_format(self) -> None:
        if not self.exists:
            raise NoMemoryError(f"No memory in {self.root}. Run `memskills init` there.")
        if self.is_self_contained and (link := _first_symlink(self.state)):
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
    folder = home() / "user"
    return Layout(folder, folder, None, folder / "state")


def key_of(folder: Path) -> str:
    return f"{folder.name[:40]}-{digest(str(folder))}"


def as_guest(layout: Layout) -> Layout:
    return layout._replace(state=home() / _GUESTS / key_of(layout.root))


def as_self_contained(layout: Layout) -> Layout:
    folder = layout.root if (layout.checkout / ".git").exists() else layout.checkout
    return layout._replace(root=folder, state=folder / ".memskills")


def locate(start: Path) -> Layout:
    """The nearest memory at or above `start`. If there is none, the place for one."""
    places: list[Layout] = []
    for place in places_around(start):
        if (found := memory_at(place)) and not (places and found.is_guest and _holds_projects(found.root)):
            return found
        places.append(place)
    return places[-1] if places[-1].git_dir else places[0]


def memory_above(layout: Layout) -> Layout | None:
    """The one that would serve this folder if it had none of its own."""
    found = filter(None, map(memory_at, list(places_around(layout.checkout))[1:]))
    return next((outer for outer in found if not (outer.is_guest and _holds_projects(outer.root))), None)


def own_layout(start: Path) -> Layout:
    """Where `init` keeps the memory of the project that `start` belongs to, whether or not it exists."""
    for place in places_around(start):
        found = memory_at(place)
        if (place.checkout / ".git").exists() or (found and (not found.is_guest or found.checkout == start.resolve())):
            return place
    return place_of(start)


def place_of(folder: Path) -> Layout:
    return next(places_around(folder))


def places_around(start: Path) -> Iterator[Layout]:
    """For `start` and each folder above it in its project, where a memory of that very folder belongs."""
    start = start.resolve()
    if start.name == "user" and start == user_layout().root.resolve():
        yield user_layout()
        return
    folders = [start, *start.parents]
    checkout = next((folder for folder in folders if (folder / ".git").exists()), None)
    if checkout is None:
        # Not among the project's files, where a later `git clean` would take it, and an archive would hold it.
        shelf = home() / _WITHOUT_GIT
        yield from (Layout(folder, folder, None, shelf / key_of(folder)) for folder in folders)
        return
    own_git_dir = _git_dir_of(checkout)
    common = _named_in(own_git_dir / "commondir") or own_git_dir
    root = checkout if common == own_git_dir else common.parent if common.name == ".git" else common
    for folder in folders[: folders.index(checkout)]:
        inner = folder.relative_to(checkout)
        yield Layout(root / inner, folder, common, common / _SUBFOLDERS / key_of(inner))
    yield Layout(root, checkout, common, common / "memskills")
    if superproject_of(checkout):
        yield from places_around(checkout.parent)


def memory_at(place: Layout) -> Layout | None:
    """The memory of this very folder, wherever it is kept. With strings for paths, since every hook asks."""
    if os.path.isfile(f"{place.state}/format"):
        return place
    users, key = home(), key_of(place.root)
    if os.path.isfile(f"{users}/{_WITHOUT_GIT}/{key}/format"):
        return place._replace(state=users / _WITHOUT_GIT / key)
    has_folder = os.path.isdir(f"{place.root}/.memskills") or os.path.isdir(f"{place.checkout}/.memskills")
    if has_folder and _was_made_here(inside := as_self_contained(place)):
        return inside
    return place._replace(state=users / _GUESTS / key) if os.path.isfile(f"{users}/{_GUESTS}/{key}/format") else None


def shelves_for(layout: Layout, *, every: bool = False) -> list[Path]:
    """Those on which a memory may be that is nearer than this one."""
    shelves = [layout.git_dir / _SUBFOLDERS] if layout.git_dir else []
    if every or not (layout.is_in_git_folder and layout.exists):
        shelves += [home() / _GUESTS, home() / _WITHOUT_GIT, *(up / ".git" / _SUBFOLDERS for up in layout.root.parents)]
    return [shelf for shelf in dict.fromkeys(shelves) if os.path.isdir(shelf)]


def superproject_of(checkout: Path) -> Path | None:
    outer = next((folder for folder in checkout.parents if os.path.exists(f"{folder}/.git")), None)
    if outer is None or not (checkout / ".git").exists():
        return None
    entries = (line.partition(b"=") for line in read_bytes(outer / ".gitmodules").splitlines())
    paths = [os.fsdecode(value.strip().strip(b'"')) for key, _, value in entries if key.strip() == b"path"]
    is_listed = checkout.relative_to(outer).as_posix() in paths
    return outer if is_listed or _git_dir_of(outer) / "modules" in _git_dir_of(checkout).parents else None


def _holds_projects(folder: Path) -> bool:
    """An agent that was once started there must not make one project of all that is below."""
    user = Path.home().resolve()
    is_standard = folder.parent == user and folder.name in ("Desktop", "Documents", "Downloads")
    return is_standard or user.is_relative_to(folder) or bool(folder.stat().st_mode & 0o1000)


def _was_made_here(layout: Layout) -> bool:
    """A state folder that came with a clone is not ours to trust."""
    state = layout.state
    if layout.git_dir is None:
        return os.path.isfile(state / "format")
    # `git add` notes a history that `git clean` has left as it would a submodule.
    if state.is_symlink() or b".memskills/" in read_bytes(layout.git_dir / "index").replace(b"/history\0", b""):
        return False
    # An index may abbreviate names. But git checks out no .git folder, nor, as a rule, one for its owner alone.
    has_history = (state / "history" / ".git").is_dir() and not (state / "history").is_symlink()
    return has_history or (os.path.isfile(state / "format") and not state.stat().st_mode & 0o077)


def _git_dir_of(checkout: Path) -> Path:
    marker = checkout / ".git"
    return marker if marker.is_dir() else _named_in(marker) or marker


def _named_in(pointer: Path) -> Path | None:
    """The folder named by one of git's pointer files. Asking git itself would cost a hook a process."""
    target = os.fsdecode(read_bytes(pointer)).strip().removeprefix("gitdir:").strip()
    return (pointer.parent / target).resolve() if target else None
