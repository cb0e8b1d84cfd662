"""A git patch, cut into files and lines for a template."""

import re
from dataclasses import dataclass

from memory_skills.text.plain import shorten, visible

_LONGEST_LINE = 5000


@dataclass(frozen=True)
class Line:
    is_added: bool
    text: str
    comment: str  # the bullet's id and tags, which are set more quietly
    is_keywords: bool


@dataclass(frozen=True)
class Diff:
    files: dict[str, list[Line]]
    left_out: int


def read_diff(patch: str, limit: int) -> Diff:
    """The first `limit` lines that changed. Facts come before keywords, which follow from them."""
    changed = [(name, line) for name, lines in changed_lines(patch) for line in lines if line[1:].strip()]
    changed.sort(key=lambda pair: _is_keywords(pair[1]))
    files: dict[str, list[Line]] = {}
    for name, line in changed[:limit]:
        text, opening, rest = visible(shorten(line[1:].rstrip().removeprefix("- "), _LONGEST_LINE)).partition(" <!--")
        files.setdefault(name, []).append(Line(line[0] == "+", text, opening + rest, _is_keywords(line)))
    return Diff(files, len(changed[limit:]))


def changed_lines(patch: str) -> list[tuple[str, list[str]]]:
    files = []
    for piece in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, _, hunks = piece.partition("\n@@")
        name = header.partition("\n")[0].rpartition(" b/")[2]
        # git takes a file that was saved as UTF-16 for binary.
        lines = ["+(changed, in an encoding that git cannot compare)"] if "\nBinary files " in header else []
        files.append((visible(name), lines + [line for line in hunks.split("\n")[1:] if line[:1] in ("+", "-")]))
    return files


def _is_keywords(line: str) -> bool:
    return line.startswith(("description:", "| ["), 1)
