"""What a commit took out of a file, and where it stood, so that an undo can put it back with its section."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from memory_skills.store.markdown import FRONT_MATTER, MarkdownFile
from memory_skills.store.topic_list import without_list


def lost_lines(before: bytes, after: bytes, reworded: Collection[str]) -> list[str]:
    """Each run of lines follows the lines that stood above it. `reworded` are bullets that come back in another way."""
    old, new = _lines(before), _lines(after)
    bullets = {line for bullet in MarkdownFile(after).bullets() for line in _stripped(bullet.splitlines())}
    staying = bullets | {line for bullet in reworded for line in _stripped(bullet.splitlines())}
    found = []
    for kind, start, end, place, until in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        run = old[start:end]
        # The undo takes out bullets that came in a run's place. Prose stays, and the run would only repeat it.
        is_lost = kind in ("delete", "replace") and _stripped(new[place:until]) <= bullets
        if is_lost and staying.isdisjoint(_stripped(run)) and (anchor := _anchor(new, place)):
            found += [anchor, "".join(run)]
    return found


def _stripped(lines: list[str]) -> set[str]:
    return set(map(str.strip, lines))


def _anchor(lines: list[str], place: int) -> str:
    """As few of the lines above the place as tell it from every other."""
    text = "".join(["\n", *lines])
    candidates = ("".join(lines[first:place]) for first in reversed(range(place)))
    return next((above for above in candidates if above.strip() and text.count(f"\n{above}") == 1), "")


def _lines(data: bytes) -> list[str]:
    body = without_list(re.sub(FRONT_MATTER, "", MarkdownFile(data).text))
    return [f"{line}\n" for line in body.encode("utf-8", "replace").decode().splitlines()]
