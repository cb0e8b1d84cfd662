"""Keeping every file short enough for an agent to read: what overflows moves to topic files under references/."""

import re
from collections.abc import Collection
from itertools import count
from urllib.parse import quote

from memory_skills.store import topics
from memory_skills.store.cache import read_entry, write_entry
from memory_skills.store.change import Change
from memory_skills.store.description import (
    LEAD_IN,
    NO_KEYWORDS,
    SUMMARY_MARK,
    chosen_keywords,
    has_broken_header,
    refresh_description,
)
from memory_skills.store.facts import Fact
from memory_skills.store.filenames import _is_index, holds_superseded, is_document, topic_files, topic_of
from memory_skills.store.files import read_bytes
from memory_skills.store.front_matter import (
    body_start,
    without_front_matter,
)
from memory_skills.store.history import FILED_BY_TOPIC
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.store import Store
from memory_skills.store.topic_names import grouped, slug
from memory_skills.text.plain import digest, one_line, shorten
from memory_skills.text.secrets import redact

Files = dict[str, MarkdownFile]

# Lines and bytes. A bullet's id and date take many tokens for their length, so 15 kB is about 5,000.
# Agents' read tools stop at 2,000 lines or 50 KB.
SKILL_LIMIT, FILE_LIMIT = (450, 15_000), (1900, 48_000)
# A SKILL.md is cut well below its limit, and a topic file left some room, so that facts seldom move.
_SKILL_TARGET, _FILE_TARGET = (250, 7_000), (1700, 42_000)


_LIST = r"(?s)<!-- topics -->.*?<!-- /topics -->(?:\r?\n){0,2}"
_HEAD = "| Topic | Holds |\n|---|---|\n"
_ROWS_IN_SKILL, _ROWS_IN_INDEX = 20, 100
# In bytes, as the limits of a file are. The facts that fit no topic have nothing but keywords to be found by.
_KEYWORD_BYTES, _LEFT_OVER_BYTES = 180, 700


def fit(files: Files, edited: Collection[str] = ()) -> set[str]:
    """Changes the files in place, adding new ones. Returns the names of those that changed."""
    before = {name: file.text for name, file in files.items()}
    for name in [name for name in files if not is_document(name)]:
        if not name.endswith("/SKILL.md"):
            _split(files, name)
        elif exceeds(files[name].text, SKILL_LIMIT) and not has_broken_header(files[name]):
            _empty_out(files, name)
    changed = {name for name, file in files.items() if file.text != before.get(name)}
    for name in [name for name in files if name.endswith("/SKILL.md") and not has_broken_header(files[name])]:
        refresh(files, name, {*changed, *edited})
    return {name for name, file in files.items() if file.text != before.get(name)}


def exceeds(text: str, limit: tuple[int, int]) -> bool:
    return text.count("\n") > limit[0] or len(text.encode("utf-8", "replace")) > limit[1]


def _empty_out(files: Files, name: str) -> None:
    """A person's sections go first, the largest first and each whole. Then the oldest facts that are not pinned."""
    file, references = files[name], name.replace("SKILL.md", "references/")
    file.text = without_list(file.text)
    loose = _loose_facts(file, name)
    for title, text in sorted(file.sections(), key=lambda section: -len(section[1])):
        # A small section is not worth a file while the loose facts are what is too long.
        if exceeds(file.text, _SKILL_TARGET) and (len(text) > 1000 or not loose):
            file.text = file.text.replace(text, "", 1)
            _append(files, references + slug(title), text.replace("\r\n", "\n"))
    leaving, lines, size = [], file.text.count("\n"), len(file.text.encode("utf-8", "replace"))
    below = file.sub_bullets()
    nested = {child for children in below.values() for child in children}
    whole = {
        fact: "\n".join([fact.bullet.lstrip(), *below.get(fact.bullet, []), ""])
        for fact in loose
        if fact.bullet not in nested
    }
    for fact in sorted(whole, key=lambda fact: (fact.is_pinned, fact.moment)):
        if lines > _SKILL_TARGET[0] or size > _SKILL_TARGET[1]:
            leaving.append(fact)
            lines, size = lines - whole[fact].count("\n"), size - len(whole[fact].encode())
    file.edit({bullet for fact in leaving for bullet in (fact.bullet, *below.get(fact.bullet, []))})
    existing = [topic_of(other) for other in topic_files(files, name)]
    for topic, facts in grouped(leaving, existing).items():
        _append(files, references + topic, "".join(map(whole.__getitem__, facts)))
    if exceeds(file.text, _SKILL_TARGET) and file.outline() and leaving:
        _empty_out(files, name)


def _loose_facts(file: MarkdownFile, name: str) -> list[Fact]:
    end = outline[0].start() if (outline := file.outline()) else len(file.text)
    return MarkdownFile(file.text[:end].encode("utf-8", "replace")).facts(name)


def _append(files: Files, stem: str, text: str, passing: str = "") -> None:
    """To the topic's last file. A section that fits a file is never cut."""
    names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
    name = next(names)
    for piece in _pieces(text):
        while name == passing or (name in files and exceeds(files[name].text + piece, _FILE_TARGET)):
            name = next(names)
        title = stem.rpartition("/")[2].replace("-", " ").capitalize()
        file = files.setdefault(name, MarkdownFile(f"# {title}\n\n".encode()))
        goes_on = file.text.endswith(("-->\n", "\n\n", "-->\r\n")) and not piece.startswith("#")
        file.text += ("" if goes_on else "\n").replace("\n", file.newline) + piece.replace("\n", file.newline)


def _pieces(text: str) -> list[str]:
    """Cut before a bullet or a heading outside code, if it has to be cut."""
    pieces: list[list[str]] = [[]]
    lines = size = fences = 0
    for block in re.split(r"(?m)^(?=[-*+#] |##+ |\d+[.)] )", text):
        lines, size = lines + block.count("\n"), size + len(block.encode("utf-8", "replace"))
        if (lines > _FILE_TARGET[0] - 5 or size > _FILE_TARGET[1] - 200) and pieces[-1] and not fences % 2:
            pieces.append([])
            lines, size = block.count("\n"), len(block.encode("utf-8", "replace"))
        pieces[-1].append(block)
        fences += len(re.findall(r"(?m)^[ \t]*(?:```|~~~)", block))
    return ["".join(piece) for piece in pieces]


def _split(files: Files, name: str) -> None:
    """A topic file keeps its opening. The file of superseded facts keeps its end, where new ones are added."""
    file = files[name]
    if not exceeds(file.text, FILE_LIMIT):
        return
    stem = re.sub(r"(?:-\d+)?\.md$", "", name)
    first, *rest = _pieces(file.text.replace("\r\n", "\n"))
    file.text = first.replace("\n", file.newline)
    if holds_superseded(name):
        oldest = file.bullets()
        file.edit(set(oldest))
        rest.insert(0, "".join(f"{bullet}\n" for bullet in oldest))
    _append(files, stem, "".join(rest), passing=name)


def without_list(text: str) -> str:
    return re.sub(_LIST, "", text)


def refresh(files: dict[str, MarkdownFile], skill: str, changed: Collection[str]) -> None:
    """Only a changed file's row is made anew."""
    file, references = files[skill], skill.replace("SKILL.md", "references/")
    indexes = sorted(name for name in files if name.startswith(references) and _is_index(name))
    lines = (line for name in (skill, *indexes) for line in files[name].text.splitlines())
    old = {found[1]: line for line in lines if (found := re.match(r"\| \[(.*?)\]\(", line))}
    rows = []
    for name in topic_files(files, skill):
        row = old.get(name.rpartition("/")[2], "")
        rows.append(
            re.sub(r"\]\((?:references/)?", "](", row, count=1)
            if row and name not in changed
            else _row(files[name], name, row)
        )
    pages = [rows[start : start + _ROWS_IN_INDEX] for start in range(0, len(rows), _ROWS_IN_INDEX)]
    for name in indexes:
        files[name].text = "# Topics\n"
    if len(rows) > _ROWS_IN_SKILL:
        names = [f"topic-index{f'-{number + 1}' * bool(number)}.md" for number in range(len(pages))]
        for name, page in zip(names, pages, strict=True):
            files[references + name] = MarkdownFile("\n".join([f"# Topics\n\n{_HEAD.rstrip()}", *page, ""]).encode())
        rows = [
            f"| [{name}]({name}) | The list of {len(page)} topics, with their keywords. |"
            for name, page in zip(names, pages, strict=True)
        ]
    _put(file, [row.replace("](", "](references/", 1) for row in rows])


def _row(file: MarkdownFile, name: str, before: str) -> str:
    listed = set(before.partition(LEAD_IN)[2].removesuffix(". |").split(", "))
    room = _LEFT_OVER_BYTES if name.endswith("/other.md") else _KEYWORD_BYTES
    words, base = chosen_keywords(file, name, listed, room, _bytes), name.rpartition("/")[2]
    link = quote(base) if re.search(r"[\s()|]", base) else base
    return f"| [{base}]({link}) | {_summary(file, name)} {LEAD_IN}{', '.join(words) or NO_KEYWORDS}. |"


def _bytes(word: str) -> int:
    return len(word.encode("utf-8", "replace"))


def _summary(file: MarkdownFile, name: str) -> str:
    """Its opening line, if there is one."""
    body = without_front_matter(file.text).replace(SUMMARY_MARK, "")
    opening = re.match(r"(?:\s*#.*\n)*\s*([^\W\d].*)", body)
    if opening:
        return shorten(redact(one_line(opening[1])).replace("|", "/").replace("<", ""), 90)
    return (
        f"Facts about {topic_of(name).replace('-', ' ')}."
        if topic_of(name) != "other"
        else "Facts that fit no other topic."
    )


def _put(file: MarkdownFile, rows: list[str]) -> None:
    """Under the title, since new facts are added after the last one."""
    table = "\n".join([f"<!-- topics -->\n{_HEAD.rstrip()}", *rows, "<!-- /topics -->\n\n"]) if rows else ""
    table = table.replace("\n", file.newline)
    if found := re.search(_LIST, file.text):
        file.text = file.text[: found.start()] + table + file.text[found.end() :]
    elif rows:
        start = body_start(file.text)
        start += title.end() if (title := re.match(r"\s*# .*\n(?:\r?\n)?", file.text[start:])) else 0
        file.text = file.text[:start] + table + file.text[start:]


def fit_files(store: Store) -> None:
    """Move what overflows to topic files, and bring their list up to date. The caller is `writing`."""
    layout, marks = store.layout, _marks(store.layout)
    changed = {name for name, _ in read_entry(layout, "fitted").items() ^ marks.items()}
    folders = {name.partition("/")[0] for name in changed}
    before = {name: read_bytes(layout.path(name)) for name in marks if name.partition("/")[0] in folders}
    files = {name: MarkdownFile(data) for name, data in before.items()}
    change = Change(subject=FILED_BY_TOPIC)
    for name in topics.fit(files, changed):
        if name.endswith("/SKILL.md"):
            refresh_description(files[name], name)
        change.rewrite(name, before.get(name, b""), files[name].to_bytes())
    if change.rewrites:
        store.apply(change)
    write_entry(layout, "fitted", _marks(layout))


def _marks(layout: Layout) -> dict[str, str]:
    return {name: digest(mark)[:8] for name, mark in layout.signatures().items() if not is_document(name)}
