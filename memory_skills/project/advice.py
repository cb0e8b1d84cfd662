"""What the user is told where only they can know, or do, what brings a memory and its project together."""

import time

from memory_skills.store.files import read_bytes
from memory_skills.store.layout import SOURCES, Layout, memory_above, shelves_for
from memory_skills.store.renames import left_behind

_NEW_SECONDS = 7 * 86_400


def attaching_advice(layout: Layout, *, has_changed: bool) -> list[str]:
    """For a memory that is kept under its project's path, or is missing."""
    if layout.is_guest and (outer := memory_above(layout)):
        return [
            f"{layout.root} has a memory apart from that of {outer.root}. To join them, run "
            f'`memskills init --from "{layout.root}"` there. To keep them apart, run `memskills init` here.'
        ]
    if layout.root.is_dir() and (has_changed or _is_new(layout)):
        candidates = left_behind(shelves_for(layout), layout.root)[:3]
        if commands := " or ".join(f'`memskills init --from "{state}"`' for state in candidates):
            return [f"If this project was moved or renamed, attach its memory: {commands}."]
    if not layout.exists and b"memskills" in read_bytes(layout.project_skills / ".gitignore"):
        return [f"The files in {layout.project_skills} came without their history. `memskills init` takes them in."]
    return []


def _is_new(layout: Layout) -> bool:
    return not (layout.state / SOURCES).exists() or time.time() - (layout.state / "id").stat().st_mtime < _NEW_SECONDS
