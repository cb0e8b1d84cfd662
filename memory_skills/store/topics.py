"""Keeping every file short enough for an agent to read: what overflows moves to topic files under references/."""

import re
from collections.abc import Collection
from itertools import count

from memory_skills.store import topic_list
from memory_skills.store.description import has_broken_header
from memory_skills.store.facts import Fact
from memory_skills.store.layout import holds_superseded, is_document
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.topic_names import grouped, slug

Files = dict[str, MarkdownFile]

# Lines and bytes. A bullet's id and date take many tokens for their length, so 15 kB is about 5,000.
# Agents' read tools stop at 2,000 lines or 50 KB.
SKILL_LIMIT, FILE_LIMIT = (450, 15_000), (1900, 48_000)
# A SKILL.md is cut well below its limit, and a topic file left some room, so that facts seldom move.
_SKILL_TARGET, _FILE_TARGET = (250, 7_000), (1700, 42_000)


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
        topic_list.refresh(files, name, {*changed, *edited})
    return {name for name, file in files.items() if file.text != before.get(name)}


def exceeds(text: str, limit: tuple[int, int]) -> bool:
    return text.count("\n") > limit[0] or len(text.encode("utf-8", "replace")) > limit[1]


def _empty_out(files: Files, name: str) -> None:
    """A person's sections go first, the largest first and each whole. Then the oldest facts that are not pinned."""
    file, references = files[name], name.replace("SKILL.md", "references/")
    file.text = topic_list.without_list(file.text)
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
    existing = [topic_list.topic_of(other) for other in topic_list.topic_files(files, name)]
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
