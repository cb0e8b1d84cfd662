"""The projects that use the user's store. A purge of one of its facts has to reach their journals and histories."""

from pathlib import Path

from memory_skills.store.files import append_rows, read_rows
from memory_skills.store.layout import Layout, locate

_PROJECTS = "projects.jsonl"


def note_project(layout: Layout) -> None:
    if (user := layout.user) and str(layout.root) not in _roots(user):
        append_rows(user.state / _PROJECTS, [{"root": str(layout.root)}])


def projects_of(user: Layout) -> list[Layout]:
    """Those that are still there. A project's own store has none."""
    layouts = (locate(Path(root)) for root in _roots(user) if Path(root).is_dir())
    return list(dict.fromkeys(layout for layout in layouts if layout.exists and layout != user))


def _roots(user: Layout) -> list[str]:
    return [row["root"] for row, _ in read_rows(user.state / _PROJECTS) if "root" in row]
