"""Where the last sessions left off. A recap is private, made of what was said, and never a fact."""

from memory_skills.lean import NamedTuple
from memory_skills.recall.index import Excerpt
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import moment_of
from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout

RECAPS = "recaps.json"
_KEPT = 5


class Recap(NamedTuple):
    session: str
    branch: str
    time: str
    parts: list[list[str]]  # label, role, time and text


def read_recaps(layout: Layout) -> list[Recap]:
    """Newest first."""
    return [Recap(*fields) for fields in read_json(layout.state / RECAPS).get("recaps", [])]


def save_recaps(layout: Layout, new: list[Recap]) -> None:
    sessions = {recap.session for recap in new}
    every = new + [old for old in read_recaps(layout) if old.session not in sessions]
    newest = sorted(every, key=lambda recap: moment_of(recap.time), reverse=True)[:_KEPT]
    write_json(layout.state / RECAPS, {"recaps": newest}, durable=False)


def lines_of(recap: Recap, retired: Retired) -> list[str]:
    """Without what has since been forgotten or corrected."""
    return [
        f"{label}: {text}"
        for label, role, time, text in recap.parts
        if not retired.behind(Excerpt(0, recap.session, time, role, "", text, 0))
    ]
