"""A form carries each fact as it was on the screen, so that `Memory` can refuse to act on one that has changed.

A line that is retyped without its id is a new fact to the store, and still the same one to its writer.
"""

import re
from contextlib import suppress
from difflib import get_close_matches

from pydantic import BaseModel, ValidationError

from memory_skills.errors import MemskillsError
from memory_skills.memory import Memory
from memory_skills.values import MARKER, Commit, Fact, new_id, parse_bullet

_COMMITS = 30


class _Shown(BaseModel):
    id: str
    text: str
    category: str
    status: str
    tags: tuple[str, ...]
    replaces: tuple[str, ...]
    layer: str
    file: str


def as_shown(fact: Fact) -> str:
    return _Shown.model_validate(fact, from_attributes=True).model_dump_json()


def from_shown(field: str | None) -> Fact:
    try:
        return Fact(**_Shown.model_validate_json(field or "").model_dump())
    except ValidationError:
        raise MemskillsError("The form does not say which fact it is about. Reload the page, and try again.") from None


def retyped_as(memory: Memory, gone: Fact) -> Fact | None:
    """The fact on its line, or else one like it that was typed since. The history tells these from older lines."""
    commits: list[Commit] = []
    with suppress(MemskillsError):  # without git there is no history
        commits = memory.log(_COMMITS, patch=True)
    typed = {fact.id: fact for fact in memory.facts() if fact.id == new_id(fact.text)}
    since: list[Fact] = []
    for commit in commits:
        hunks = [(_ids(hunk, "-"), _ids(hunk, "+")) for hunk in commit.patch.split("\n@@")]
        since += [typed[key] for _, added in hunks for key in added if key in typed]
        if ("Forget", gone.text) in commit.changes:
            in_place = [added[0] for removed, added in hunks if removed == [gone.id] and len(added) == 1]
            return next((typed[key] for key in in_place if key in typed), None) or _closest(gone, since)
    # A shared file's changes are not in this history.
    return None if gone.id in typed else _closest(gone, _beside(gone, list(typed.values()), bool(commits)))


def _beside(gone: Fact, typed: list[Fact], has_history: bool) -> list[Fact]:
    return [fact for fact in typed if fact.file == gone.file and (fact.is_tracked or not has_history)]


def _ids(hunk: str, sign: str) -> list[str]:
    lines = (line[1:] for line in hunk.split("\n") if line.startswith(sign))
    return [parse_bullet(line, "").id for line in lines if re.match(rf"\s*{MARKER}", line)]


def _closest(gone: Fact, facts: list[Fact]) -> Fact | None:
    by_text = {fact.text: fact for fact in facts}
    return next((by_text[text] for text in get_close_matches(gone.text, by_text, 1, 0.5)), None)
