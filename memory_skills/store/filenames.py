"""Which files make up a memory, and which are only what editors and sync services leave beside them."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from memory_skills.store.files import MISSING, decode, read_bytes

CATEGORIES = ("identity", "knowledge", "lessons", "preferences")
# The skill that tells an agent how to use the memory. An older memory has the former name until `init` is run.
DROP_IN, FORMER_DROP_IN = "memskills", "memory"
SKILL_FOLDERS = (DROP_IN, *(f"memory-{category}" for category in CATEGORIES))
TEAM_FOLDERS = ("memory-knowledge", "memory-lessons")

# Files are named relative to the skills folder. These three are private and live in the state folder.
PENDING_FILE = "pending.md"
FORGOTTEN_FILE = "forgotten.md"
SCRATCH_FILE = "scratch.md"
# Whose files they are: the project's own, those that its repository tracks for the team, or the user store's.
OWN, TEAMS, USERS = "own", "teams", "users"
TRACKED, OF_USER = "tracked/", "user/"  # before the names of the last two
IMPORTED = "memory-knowledge/references/imported/"
PROCEDURES = "procedures/"  # drafts and copies of the skills that were learned; private, and only in the history

_CONFLICT = r"(?i)\([^()]*(?:conflicted|conflict [^a-z])|\.sync-conflict-|_conflict-\d|_(?:backup|base|local|remote)_\d"
_OWN_FILE = (
    r"(?:procedures/(?:proposed|basis|approved|rejected)/[a-z0-9]+(?:-[a-z0-9]+)+"
    r"|pending|forgotten|scratch|memory-(?:identity|knowledge|lessons|preferences)/"
    r"(?:SKILL|references/(?:imported/)?[^/\\]+))\.md"
)
# From its description, its `compatibility` and its text. One is enough, since the user may have edited the others.
_DROP_IN_PHRASES = (
    "Long-term memory for this project, kept across sessions. Use at the start",
    "Needs the memskills command (Python package",
    "block that you did not ask for, hooks are installed",
)


def is_former_drop_in(folder: Path) -> bool:
    """Other people's skills have that name too."""
    text = decode(read_bytes(folder / "SKILL.md")) if os.path.isfile(folder / "SKILL.md") else ""
    return any(phrase in text for phrase in _DROP_IN_PHRASES)


def drop_in_of(skills: Path) -> str:
    """The name that the drop-in skill has in this folder, or is to get."""
    is_former = not os.path.lexists(skills / DROP_IN) and is_former_drop_in(skills / FORMER_DROP_IN)
    return FORMER_DROP_IN if is_former else DROP_IN


def folders_in(skills: Path) -> tuple[str, ...]:
    """SKILL_FOLDERS, as they are named there."""
    return (drop_in_of(skills), *SKILL_FOLDERS[1:])


def skill_file(category: str) -> str:
    return f"memory-{category}/SKILL.md"


def layer_of(name: str) -> str:
    return TEAMS if name.startswith(TRACKED) else USERS if name.startswith(OF_USER) else OWN


def unprefixed(name: str) -> str:
    return name.removeprefix(TRACKED).removeprefix(OF_USER)


def holds_superseded(name: str) -> bool:
    """superseded.md, or one of the numbered files that take its oldest lines."""
    return "/superseded" in name and name.rpartition("/")[2].removesuffix(".md").rstrip("-0123456789") == "superseded"


def superseded_file(category: str) -> str:
    return f"memory-{category}/references/superseded.md"


def markdown_files(skills: Path | str, folders: Collection[str] = SKILL_FOLDERS) -> list[str]:
    # Strings rather than paths: every hook calls this several times.
    names, root = [], os.fspath(skills)
    for folder in (folder for folder in SKILL_FOLDERS[1:] if folder in folders):
        names += _markdown_in(root, f"{folder}/", only="SKILL.md") + _markdown_in(root, f"{folder}/references/")
        names += _markdown_in(root, IMPORTED) if IMPORTED.startswith(folder) else []
    return names


def _markdown_in(root: str, folder: str, only: str = "") -> list[str]:
    try:
        with os.scandir(f"{root}/{folder}") as entries:
            names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except MISSING:
        return []
    if only:
        return [folder + only] if only in names else []
    return [folder + name for name in memory_files(f"{root}/{folder}", sorted(names))]


def is_document(name: str) -> bool:
    """Kept whole: its bullets are no facts."""
    return IMPORTED in name or name.startswith(PROCEDURES)


def procedure_files(history: Path) -> list[str]:
    names = (path.relative_to(history).as_posix() for path in history.glob(f"{PROCEDURES}*/*.md"))
    return sorted(filter(is_own_file, names))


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


def is_own_file(name: str) -> bool:
    return re.fullmatch(_OWN_FILE, name) is not None


def topic_files(files: Collection[str], skill: str) -> list[str]:
    references = skill.replace("SKILL.md", "references/")
    inside = (name for name in files if name.startswith(references) and not is_document(name))
    return sorted(name for name in inside if not holds_superseded(name) and not _is_index(name))


def topic_of(name: str) -> str:
    return re.sub(r"(?:-\d+)?\.md$", "", name.rpartition("/")[2])


def _is_index(name: str) -> bool:
    return topic_of(name) == "topic-index"
