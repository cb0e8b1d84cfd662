"""What a file says of itself: the keywords in its description, and the line under its title."""

import re
from collections.abc import Callable
from pathlib import Path

from memory_skills.store.bullets import parse_bullet
from memory_skills.store.facts import Fact
from memory_skills.store.front_matter import (
    body_start,
    read_front_matter,
    with_value,
)
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.plain import shorten
from memory_skills.text.secrets import MASK, redact

LEAD_IN = "Read before work on: "
NO_KEYWORDS = "nothing yet"
_DESCRIPTION_CHARS = 1024  # the Agent Skills limit
_VOTERS = 200
_MISSED = 4

SUMMARY_MARK = " <!-- summary -->"
_LINE = rf"(?m)^(.*){SUMMARY_MARK}"
_MAX_CHARS = 240


def listed_keywords(path: Path) -> list[str]:
    return _keywords_in(_description_of(MarkdownFile.read(path)))


def _description_of(file: MarkdownFile) -> str:
    description = (read_front_matter(file.text) or {}).get("description")
    return description if isinstance(description, str) else ""


def _keywords_in(text: str) -> list[str]:
    found = re.search(re.escape(LEAD_IN) + r"([^\"\r\n]*)\.", text)
    return found[1].split(", ") if found and found[1] != NO_KEYWORDS else []


def has_broken_header(file: MarkdownFile) -> bool:
    return read_front_matter(file.text) is None


def refresh_description(file: MarkdownFile, name: str) -> None:
    """Rewrite the keyword list. A description that a person wrote without the lead-in is left alone."""
    if LEAD_IN not in (before := _description_of(file)):
        return
    opening, _, rest = before.partition(LEAD_IN)
    listed, _, closing = rest.strip().removesuffix(".").partition(". ")
    closing = f" {closing}." if closing else ""
    room = _DESCRIPTION_CHARS - len(opening + LEAD_IN + closing) - 1
    chosen = chosen_keywords(file, name, set(listed.split(", ")), room)
    description = f"{opening}{LEAD_IN}{', '.join(chosen) or NO_KEYWORDS}.{closing}"
    if description != before.strip():
        file.text = with_value(file.text, "description", description)


def chosen_keywords(
    file: MarkdownFile, name: str, listed: set[str], room: int, size: Callable[[str], int] = len
) -> list[str]:
    from memory_skills.store.keywords import choose, wishes  # the hook only reads keywords

    # A topic's name and keywords speak for the facts that have moved there.
    rows = re.findall(r"(?m)^\| \[([^\]]+?)(?:-\d+)?\.md\](.*)", file.text)
    topics = [
        [topic.replace("-", " ")] * (topic != "other") + _keywords_in(row)
        for topic, row in rows
        if topic != "topic-index"
    ]
    return choose([wishes(fact) for fact in _voters(file, name)], topics, listed, room, size)


def misses_facts(file: MarkdownFile, name: str) -> bool:
    """Whether the description has no keywords yet, or none for several facts: two in a short file, else four."""
    from memory_skills.store.keywords import wishes

    listed, facts = {word.lower() for word in _keywords_in(file.text)}, _voters(file, name)
    missed = sum(listed.isdisjoint(map(str.lower, words)) for words in map(wishes, facts) if words)
    return not listed or missed >= (_MISSED if len(facts) > 2 * _MISSED else 2)


def _voters(file: MarkdownFile, name: str) -> list[Fact]:
    """The oldest and the newest facts: enough to fill the list, at a cost that does not grow with the file."""
    bullets = file.bullets()
    sample = bullets if len(bullets) <= _VOTERS else bullets[: _VOTERS // 2] + bullets[-_VOTERS // 2 :]
    return [parse_bullet(redact(bullet).replace(MASK, ""), name) for bullet in sample]


def read_summary(file: MarkdownFile) -> str:
    return found[1] if (found := re.search(_LINE, file.text)) else ""


def write_summary(file: MarkdownFile, summary: str) -> None:
    """A person's own opening line is left to speak for the file."""
    line = shorten(re.sub(r"^[\W\d_]+|[<>|`]", "", summary), _MAX_CHARS) + SUMMARY_MARK
    start = body_start(file.text)
    title = re.compile(r"\s*# .*\n(?:\r?\n)?").match(file.text, start)
    if found := re.search(_LINE, file.text):
        file.text = file.text[: found.start()] + line + file.text[found.end() :]
    elif title and not file.text[title.end() : title.end() + 1].isalpha():
        file.text = file.text[: title.end()] + line + 2 * file.newline + file.text[title.end() :]
