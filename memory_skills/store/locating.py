"""Finding the memory that serves a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_skills.store.files import append_rows, read_bytes, read_rows
from memory_skills.store.layout import (
    IN_GIT,
    IN_PROJECT,
    OF_SUBFOLDER,
    WITHOUT_GIT,
    WITHOUT_INIT,
    Layout,
    git_dir_of,
    home,
    key_of,
    layout_at,
    named_in,
    user_layout,
)

_PROJECTS = "projects.jsonl"


def without_init(layout: Layout) -> Layout:
    return layout.kept_in(home() / WITHOUT_INIT / key_of(layout.root))


def in_project(layout: Layout) -> Layout:
    folder = layout.root if (layout.checkout / ".git").exists() else layout.checkout
    return layout_at(folder, layout.checkout, layout.git_dir, folder / IN_PROJECT)


def locate(start: Path) -> Layout:
    """The nearest memory at or above `start`. If there is none, the place for one."""
    places: list[Layout] = []
    for place in places_around(start):
        if (found := memory_at(place)) and not (places and found.is_without_init and _holds_projects(found.root)):
            return found
        places.append(place)
    return places[-1] if places[-1].git_dir else places[0]


def memory_above(layout: Layout) -> Layout | None:
    """The one that would serve this folder if it had none of its own."""
    found = filter(None, map(memory_at, list(places_around(layout.checkout))[1:]))
    return next((outer for outer in found if not (outer.is_without_init and _holds_projects(outer.root))), None)


def own_layout(start: Path) -> Layout:
    """Where `init` keeps the memory of the project that `start` belongs to, whether or not it exists."""
    for place in places_around(start):
        found = memory_at(place)
        if (place.checkout / ".git").exists() or (
            found and (not found.is_without_init or found.checkout == start.resolve())
        ):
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
        shelf = home() / WITHOUT_GIT
        yield from (layout_at(folder, folder, None, shelf / key_of(folder)) for folder in folders)
        return
    own_git_dir = git_dir_of(checkout)
    common = named_in(own_git_dir / "commondir") or own_git_dir
    root = checkout if common == own_git_dir else common.parent if common.name == ".git" else common
    for folder in folders[: folders.index(checkout)]:
        inner = folder.relative_to(checkout)
        yield layout_at(root / inner, folder, common, common / OF_SUBFOLDER / key_of(inner))
    yield layout_at(root, checkout, common, common / IN_GIT)
    if superproject_of(checkout):
        yield from places_around(checkout.parent)


def memory_at(place: Layout) -> Layout | None:
    """The memory of this very folder, wherever it is kept. With strings for paths, since every hook asks."""
    if os.path.isfile(f"{place.state}/format"):
        return place
    users, key = home(), key_of(place.root)
    if os.path.isfile(f"{users}/{WITHOUT_GIT}/{key}/format"):
        return place.kept_in(users / WITHOUT_GIT / key)
    has_folder = os.path.isdir(f"{place.root}/.memskills") or os.path.isdir(f"{place.checkout}/.memskills")
    if has_folder and _was_made_here(inside := in_project(place)):
        return inside
    return place.kept_in(users / WITHOUT_INIT / key) if os.path.isfile(f"{users}/{WITHOUT_INIT}/{key}/format") else None


def shelves_for(layout: Layout, *, every: bool = False) -> list[Path]:
    """Those on which a memory may be that is nearer than this one."""
    shelves = [layout.git_dir / OF_SUBFOLDER] if layout.git_dir else []
    if every or not (layout.is_in_git_folder and layout.exists()):
        shelves += [
            home() / WITHOUT_INIT,
            home() / WITHOUT_GIT,
            *(up / ".git" / OF_SUBFOLDER for up in layout.root.parents),
        ]
    return [shelf for shelf in dict.fromkeys(shelves) if os.path.isdir(shelf)]


def superproject_of(checkout: Path) -> Path | None:
    outer = next((folder for folder in checkout.parents if os.path.exists(f"{folder}/.git")), None)
    if outer is None or not (checkout / ".git").exists():
        return None
    entries = (line.partition(b"=") for line in read_bytes(outer / ".gitmodules").splitlines())
    paths = [os.fsdecode(value.strip().strip(b'"')) for key, _, value in entries if key.strip() == b"path"]
    is_listed = checkout.relative_to(outer).as_posix() in paths
    return outer if is_listed or git_dir_of(outer) / "modules" in git_dir_of(checkout).parents else None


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


def note_project(layout: Layout) -> None:
    if (user := layout.user) and str(layout.root) not in _roots(user):
        append_rows(user.state / _PROJECTS, [{"root": str(layout.root)}])


def projects_of(user: Layout) -> list[Layout]:
    """Those that are still there. A project's own store has none."""
    layouts = (locate(Path(root)) for root in _roots(user) if Path(root).is_dir())
    return list(dict.fromkeys(layout for layout in layouts if layout.exists() and not layout.is_user_store))


def _roots(user: Layout) -> list[str]:
    return [row["root"] for row, _ in read_rows(user.state / _PROJECTS) if "root" in row]
