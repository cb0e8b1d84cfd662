"""Files that came with a clone or a pull are neither believed nor changed: ours move to private state."""

from collections.abc import Collection

from memory_skills.store.files import read_bytes, signature, write_atomically
from memory_skills.store.git import project_git
from memory_skills.store.layout import SKILL_FOLDERS, Layout, markdown_files


def keep_apart(layout: Layout) -> list[str]:
    """Returns a warning, if the repository has just taken a skill folder."""
    if SKILL_FOLDERS[0] in layout.apart:
        return []
    taken = set(SKILL_FOLDERS if layout.has_foreign_links() else _tracked_folders(layout)) - set(layout.apart)
    if not taken:
        return []
    set_apart(layout, taken)
    return [
        f"{layout.project_skills} holds tracked memory files or symlinks, which are not loaded. Your own facts "
        f"are kept in {layout.state / 'skills'}. To load the tracked files too, read them and run "
        "`memskills init --share`."
    ]


def set_apart(layout: Layout, folders: Collection[str]) -> None:
    """Keep our own files of these skills in private state from now on, as they were last committed."""
    for name in markdown_files(layout.history, set(folders) - set(layout.apart)):
        write_atomically(layout.state / "skills" / name, read_bytes(layout.history / name))
    write_atomically(layout.state / "apart", " ".join(sorted({*layout.apart, *folders})).encode())


def _tracked_folders(layout: Layout) -> list[str]:
    # git is asked again only when its index has changed.
    git_index = signature(layout.git_dir / "index") if layout.git_dir else ""
    checked = layout.state / "untracked-at"
    if git_index.encode() == read_bytes(checked):
        return []
    parent = layout.project_skills.resolve().relative_to(layout.root).as_posix()
    listed = project_git(layout.root, "ls-files", "--", f":(icase){parent}").lower()
    tracked = [name for name in SKILL_FOLDERS[1:] if f"/{name}/" in listed or f"/{name}\n" in listed]
    if set(tracked) <= set(layout.apart):
        write_atomically(checked, git_index.encode(), durable=False)
    return tracked
