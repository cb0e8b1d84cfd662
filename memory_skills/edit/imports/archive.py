"""A memory as data: the text of its files, and the quotes behind its facts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from memory_skills.errors import MemskillsError
from memory_skills.store.change import is_own_file
from memory_skills.store.facts import Fact
from memory_skills.store.files import Json
from memory_skills.store.layout import is_document
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.restore import skeleton

KEY, VERSION = "memskills_export", 1

Files = dict[str, str]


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
