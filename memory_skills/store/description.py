"""What a file says of itself: the keywords in its description, and the line under its title."""

import re
from collections.abc import Callable
from pathlib import Path

from memory_skills.store.bullets import parse_bullet
from memory_skills.store.facts import Fact
from memory_skills.store.files import MISSING
from memory_skills.store.markdown import FRONT_MATTER, MarkdownFile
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
    """Read without YAML, for the hook."""
    try:
        with path.open("rb") as file:
            head = MarkdownFile(file.read(8192)).text
    except MISSING:
        return []
    return _keywords_in(head)


def _keywords_in(text: str) -> list[str]:
    found = re.search(re.escape(LEAD_IN) + r"([^\"\r\n]*)\.", text)
    return found[1].split(", ") if found and found[1] != NO_KEYWORDS else []


def has_broken_header(file: MarkdownFile) -> bool:
    import frontmatter
    import yaml

    header = re.match(FRONT_MATTER, file.text)
    try:
        # First in pure Python, where nesting that is too deep is an error. It would crash the C parser.
        yaml.compose(header[1] if header else "", yaml.SafeLoader)
        frontmatter.parse(header[0] if header else "")
    except Exception:  # PyYAML raises all kinds, such as KeyError for `!!bool maybe`
        return True
    return False


def refresh_description(file: MarkdownFile, name: str) -> None:
    """Rewrite the keyword list. A description that a person wrote without the lead-in is left alone."""
    import yaml

    header = re.match(FRONT_MATTER, file.text)
    if not header or has_broken_header(file):
        return
    root = yaml.compose(header[1], yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    node = next((value for key, value in pairs if key.value == "description"), None)
    if not isinstance(node, yaml.ScalarNode) or LEAD_IN not in node.value:
        return
    opening, _, rest = node.value.partition(LEAD_IN)
    listed, _, closing = rest.strip().removesuffix(".").partition(". ")
    closing = f" {closing}." if closing else ""
    room = _DESCRIPTION_CHARS - len(opening + LEAD_IN + closing) - 1
    chosen = chosen_keywords(file, name, set(listed.split(", ")), room)
    description = f"{opening}{LEAD_IN}{', '.join(chosen) or NO_KEYWORDS}.{closing}"
    if description != node.value.strip():
        value = yaml.safe_dump(description, default_style='"', width=10**9, allow_unicode=True).strip()
        start = header.start(1) + node.start_mark.index
        end = header.start(1) + len(header[1][: node.end_mark.index].rstrip())
        file.text = file.text[:start] + value + file.text[end:]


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
    start = header.end() if (header := re.match(FRONT_MATTER, file.text)) else 0
    title = re.compile(r"\s*# .*\n(?:\r?\n)?").match(file.text, start)
    if found := re.search(_LINE, file.text):
        file.text = file.text[: found.start()] + line + file.text[found.end() :]
    elif title and not file.text[title.end() : title.end() + 1].isalpha():
        file.text = file.text[: title.end()] + line + 2 * file.newline + file.text[title.end() :]
