"""A few lines in AGENTS.md that send an agent to the drop-in skill. Codex shows its model no skill's description."""

import re
from pathlib import Path

from memory_skills.bundled import template_path
from memory_skills.store.files import write_atomically
from memory_skills.store.markdown import MarkdownFile

_POINTER = r"(?s)(?:\r?\n)?<!-- memskills -->.*?<!-- /memskills -->(?:\r?\n)?"


def has_pointer(project: Path) -> bool:
    return re.search(_POINTER, MarkdownFile.read(project / "AGENTS.md").text) is not None


def add_pointer(project: Path) -> list[str]:
    if has_pointer(project):
        return []
    path, lines = project / "AGENTS.md", template_path("pointer.md").read_text("utf-8")
    file = MarkdownFile.read(path)
    file.text += (f"\n{lines}" if file.text else lines).replace("\n", file.newline)
    write_atomically(path.resolve(), file.to_bytes(), private=False)
    return [f"Added a pointer to the memory in {path}"]


def remove_pointer(project: Path) -> list[str]:
    if not has_pointer(project):
        return []
    path = project / "AGENTS.md"
    file = MarkdownFile.read(path)
    file.text = re.sub(_POINTER, "", file.text)
    if file.text or path.is_symlink():
        write_atomically(path.resolve(), file.to_bytes(), private=False)
    else:
        path.unlink()
    return [f"Removed the pointer from {path}"]
