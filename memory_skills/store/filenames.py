"""Telling the memory's files from what editors, merge tools and sync services leave beside them."""

import re
from pathlib import Path

from memory_skills.store.files import decode, read_bytes

_CONFLICT = r"(?i)\([^()]*(?:conflicted|conflict [^a-z])|\.sync-conflict-|_conflict-\d|_(?:backup|base|local|remote)_\d"


def is_memory_file(name: str) -> bool:
    """As far as the name tells."""
    if not name.endswith(".md") or name[0] in ".#~":
        return False
    return _is_plain(name[:-3]) or not re.search(_CONFLICT, name)


def memory_files(folder: str, names: list[str]) -> list[str]:
    # All at once, since a hook lists hundreds and they are nearly always ours.
    stems = "".join(f"{name}/" for name in names).split(".md/")
    if len(stems) > len(names) and all(stems[:-1]) and _is_plain("".join(stems)):
        return names
    return _without_copies(folder, list(filter(is_memory_file, names)))


def _without_copies(folder: str, names: list[str]) -> list[str]:
    """Each service names a copy in its own way and language, but by adding to the original's name."""
    return [
        name
        for name in names
        if _is_plain(name[:-3]) or not any(_is_copy(folder, name, other) for other in names if other != name)
    ]


def _is_plain(words: str) -> bool:
    """As in the names that memskills gives. No pattern is compiled for those, which a hook has no time for."""
    return words == words.lower() and words.replace("-", "").isalnum()


def _is_copy(folder: str, name: str, original: str) -> bool:
    added = name[:-3].removeprefix(original[:-3])
    if added == name[:-3] or added[:1].isalnum() or _is_plain(added):
        return False
    lines = _content(Path(folder, name))
    return 2 * len(lines & _content(Path(folder, original))) >= len(lines)


def _content(path: Path) -> set[str]:
    lines = set(decode(read_bytes(path)).splitlines()) - {""}
    return {line for line in lines if line.startswith("- ")} or lines
