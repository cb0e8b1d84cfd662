"""A memory as data: the text of its files and the quotes behind its facts, and adding one such to another."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from memory_skills.errors import MemskillsError
from memory_skills.store.description import SUMMARY_MARK
from memory_skills.store.facts import ACTIVE, FORGOTTEN, NOTED, PENDING, REJECTED, SUPERSEDED, UNDONE, Fact, why_gone
from memory_skills.store.filenames import is_document, is_own_file
from memory_skills.store.files import Json
from memory_skills.store.front_matter import (
    without_front_matter,
)
from memory_skills.store.markdown import MarkdownFile, skeleton
from memory_skills.store.topics import without_list

KEY, VERSION = "memskills_export", 1

Files = dict[str, str]

_PROGRESS = (NOTED, PENDING, ACTIVE, SUPERSEDED, FORGOTTEN)
_PARAGRAPH = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*\n?|\Z)|(?:^[ \t]*\S[^\n]*\n?)+"


@dataclass
class Archive:
    files: dict[str, Files] = field(default_factory=dict)  # by scope
    sources: list[Json] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def to_json(self) -> Json:
        return {KEY: VERSION, "left_out": self.left_out, **self.files, "sources": self.sources}

    @classmethod
    def from_json(cls, value: Json) -> "Archive":
        if value[KEY] != VERSION:
            raise MemskillsError(f"an export of format {value[KEY]!r}, and this reads {VERSION}; upgrade memskills")
        files: dict[str, Files] = {scope: _checked(value[scope]) for scope in ("project", "user") if scope in value}
        sources, left_out = value.get("sources", []), value.get("left_out", [])
        if not (isinstance(sources, list) and isinstance(left_out, list) and all(map(_is_source, sources))):
            raise MemskillsError('a damaged export: "sources" or "left_out" is not as it was written; export again')
        return cls(files, sources, list(map(str, left_out)))


def _checked(files: object) -> Files:
    if not isinstance(files, dict):
        raise MemskillsError("a damaged export: it has no table of files; export again")
    for name, text in files.items():
        is_plain = name.isprintable() and not re.search(r"/\.|:", name) and len(name.encode()) < 290
        if not (is_plain and is_own_file(name) and isinstance(text, str)):
            raise MemskillsError(f"a damaged export: {name!r} is not a file of a memory; take it out")
    return files


def _is_source(row: object) -> bool:
    return isinstance(row, dict) and "fact" in row and all(isinstance(part, str) for part in row.values())


def as_file(text: str) -> MarkdownFile:
    return MarkdownFile(text.encode("utf-8", "replace"))


def facts_of(files: Files) -> list[Fact]:
    return [fact for name, text in files.items() if not is_document(name) for fact in as_file(text).facts(name)]


def edited(files: Files, remove: Iterable[Fact] = (), add: Iterable[Fact] = ()) -> Files:
    """Each fact names its file and its bullet."""
    edits: dict[str, tuple[set[str], list[str]]] = {}
    for fact in remove:
        edits.setdefault(fact.file, (set(), []))[0].add(fact.bullet)
    for fact in add:
        edits.setdefault(fact.file, (set(), []))[1].append(fact.bullet)
    result = dict(files)
    for name, (leaving, entering) in edits.items():
        file = as_file(files.get(name) or skeleton(name).decode())
        file.edit(leaving, entering)
        result[name] = file.text
    return result


def joined(ours: Files, theirs: Files) -> Files:
    """A fact that both have stays as it is here, unless there it has since been approved, replaced or forgotten."""
    here, there = facts_of(ours), facts_of(theirs)
    # An import that was undone can be made again. Undone proposals are filed as rejected, and only return to review.
    again = {(fact.id, REJECTED if fact.status == PENDING else UNDONE) for fact in there if fact.status != FORGOTTEN}
    stages = {fact.id: _stage(fact) for fact in sorted(here, key=_stage) if (fact.id, why_gone(fact)) not in again}
    said = {fact.text for fact in here if fact.status == ACTIVE}
    known = {
        fact
        for fact in there
        if stages.get(fact.id, -1) >= _stage(fact)
        or (fact.text in said and _stage(fact) <= _PROGRESS.index(ACTIVE) and fact.id not in stages)
    }
    further = {fact.id for fact in there if fact not in known}
    result = edited(ours, remove=[fact for fact in here if fact.id in further])
    documents = {_whole_of(name) for name in ours if is_document(name)}
    lines = _lines_by_folder(ours)
    for name, text in edited(theirs, remove=known).items():
        if is_document(name):
            result |= {} if _whole_of(name) in documents else {name: text}
        elif new := _news(name, text, lines.get(name.partition("/")[0], set())):
            result[name] = text if _is_blank(name, ours.get(name, "")) else _extended(result[name], new)
    return result


def _stage(fact: Fact) -> int:
    return _PROGRESS.index(fact.status)


def _whole_of(name: str) -> str:
    return re.sub(r"(?:-part-\d+)?\.md$", "", name)


def _body(text: str) -> str:
    """Without what is written anew from the facts."""
    lines = without_list(without_front_matter(text.replace("\r\n", "\n"))).splitlines(keepends=True)
    return "".join(line for line in lines if SUMMARY_MARK not in line)


def _is_blank(name: str, text: str) -> bool:
    return not text or _body(text).split() == _body(skeleton(name).decode()).split()


def _lines_by_folder(files: Files) -> dict[str, set[str]]:
    """A section may have moved to a topic file since."""
    lines: dict[str, set[str]] = {}
    for name in (name for name in files if not is_document(name)):
        lines.setdefault(name.partition("/")[0], set()).update(map(str.strip, files[name].splitlines()))
    return lines


def _news(name: str, text: str, known: set[str]) -> list[tuple[str, str]]:
    """By heading, the paragraphs with a line that is not known. A heading alone is no news."""
    known = known | set(skeleton(name).decode().splitlines())
    news = []
    for heading, section in _sections(_body(text)):
        paragraphs = [found[0].rstrip("\n") for found in re.finditer(_PARAGRAPH, re.sub(r"\A\s*# .*", "", section))]
        if new := [each for each in paragraphs if not known.issuperset(map(str.strip, each.splitlines()))]:
            news.append((heading, "\n\n".join(_only_new_bullets(each, known) for each in new) + "\n"))
    return news


def _only_new_bullets(paragraph: str, known: set[str]) -> str:
    """A sentence that opens a list is not written again for the list's new facts."""
    bullets = as_file(paragraph).bullets()
    prose = set(map(str.strip, paragraph.splitlines())) - set(map(str.strip, "\n".join(bullets).splitlines()))
    return "\n".join(bullets) if known.issuperset(prose) else paragraph


def _sections(text: str) -> list[tuple[str, str]]:
    """What stands above the first heading has none."""
    outline = as_file(text).outline()
    ends = [*(heading.start() for heading in outline), len(text)]
    rest = [(heading[1].strip(), text[heading.end() : end]) for heading, end in zip(outline, ends[1:], strict=True)]
    return [("", text[: ends[0]]), *rest]


def _extended(text: str, news: list[tuple[str, str]]) -> str:
    """Each at the end of the section with its heading."""
    for heading, new in news:
        file = as_file(text)
        outline = file.outline()
        titles = ["", *(each[1].strip() for each in outline)]
        end = [*(each.start() for each in outline), len(text)][titles.index(heading) if heading in titles else -1]
        before, after = text[:end].rstrip("\r\n"), text[end:]
        new = new if heading in titles else f"## {heading}\n\n{new}"
        gap = "\n" if new.startswith("- ") and before.rpartition("\n")[2].startswith("- ") else "\n\n"
        text = before + (gap + new + "\n" * bool(after)).replace("\n", file.newline) + after
    return text
