"""Keeping our files out of git, also out of a repository that is only made later, or in which their folder moves."""

import re
from pathlib import Path

from memory_skills.store.files import read_bytes, write_atomically
from memory_skills.store.git import is_tracked, pattern_of, set_lines
from memory_skills.store.layout import Layout, is_own_folder

_OPENING, _CLOSING = b"# memskills: personal files\n", b"# end of memskills\n"
_ITSELF = b"/.gitignore"  # listed unless the file has lines of the user's
_BLOCK = rb"(?ms)^# memskills: personal files\r?\n(.*?)^# end of memskills\r?\n"


def exclude(layout: Layout, names: list[str], *, present: bool = True) -> None:
    """These paths are relative to the project. No tracked file is touched."""
    set_lines(layout, "exclude", [pattern_of(layout, name) for name in names], present=present)
    paths = [layout.checkout / name for name in names]
    # The project's own .gitignore is for its user to write, and to commit.
    for folder in {path.parent for path in paths} - {layout.checkout}:
        if is_own_folder(layout.checkout, folder):
            lines = {f"/{path.name}".encode() for path in paths if path.parent == folder}
            _list_in(folder / ".gitignore", lines, present=present and not (layout.checkout / ".git").exists())


def _list_in(file: Path, lines: set[bytes], *, present: bool) -> None:
    if file.is_symlink() or file.is_dir():
        return
    block = re.search(_BLOCK, text := read_bytes(file))
    before = set(block[1].split() if block else []) - {_ITSELF}
    after = before | lines if present else before - lines
    if after == before or (text and is_tracked(file.parent, file.name)):
        return
    users = re.sub(_BLOCK, b"", text)
    ours = b"".join(line + b"\n" for line in sorted(after if users else {*after, _ITSELF}))
    if text := (_OPENING + ours + _CLOSING if after else b"") + users:
        write_atomically(file, text, private=False)
    else:
        file.unlink()
