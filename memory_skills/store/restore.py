"""Putting back skill files that are missing. One that vanished, as after `git clean`, was not forgotten."""

import os

from memory_skills.bundled import template_path
from memory_skills.store.files import read_bytes
from memory_skills.store.layout import CATEGORIES, Layout, markdown_files, skill_file


def missing_files(layout: Layout) -> dict[str, bytes]:
    """By name, in the order in which to write them."""
    missing = {}
    if not os.path.lexists(layout.skills / "memory"):
        missing["memory/SKILL.md"] = read_bytes(template_path("memory/SKILL.md"))
    for name in map(skill_file, CATEGORIES):
        if layout.path(name).exists():
            continue
        references = name.replace("SKILL.md", "references/")
        for other in markdown_files(layout.history):
            if other.startswith(references) and not layout.path(other).exists():
                missing[other] = read_bytes(layout.history / other)
        # Last, because once it is there, a file that is still missing counts as deleted on purpose.
        missing[name] = read_bytes(layout.history / name) or skeleton(name)
    return missing


def skeleton(name: str) -> bytes:
    folder, _, file = name.rpartition("/")
    return read_bytes(template_path(f"skills/{folder}.md" if file == "SKILL.md" else f"skills/{file}"))
