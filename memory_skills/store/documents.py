"""Imported documents: kept whole under references/imported/, and served section by section."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from memory_skills.lean import NamedTuple, replace
from memory_skills.store.bullets import MARKER
from memory_skills.store.facts import Fact, Section, new_id
from memory_skills.store.filenames import layer_of
from memory_skills.store.front_matter import (
    applies_always,
    without_front_matter,
)
from memory_skills.text.plain import one_line

_FOOTER = "\n<!-- imported by memskills: "
_SECTION_CHARS = 600
_HEADING = r" {0,3}(#{1,6})[ \t]+(.*?)[ \t#]*$"
_FENCE = r"\s*(`{3,}|~{3,})"


class Document(NamedTuple):
    text: str
    source: str = ""
    date: str = ""
    origin: str = "user"
    seen: str = ""  # the hosts that load the source by themselves

    @classmethod
    def parse(cls, content: str) -> "Document":
        text, _, footer = content.rpartition(_FOOTER)
        with suppress(ValueError, TypeError):
            return cls(text, *map(str, json.loads(footer.strip().removesuffix("-->"))))
        return cls(content)

    def to_bytes(self) -> bytes:
        footer = json.dumps(self[1:], ensure_ascii=False).replace(">", "\\u003e")
        return f"{self.text}{_FOOTER}{footer} -->\n".encode("utf-8", "replace")

    def sections(self, file: str) -> list[Fact]:
        """Each reads as a fact does. Its id follows its words, so a forgotten one stays so after another import."""
        found, is_always = list[Fact](), applies_always(self.text)
        for heading, body in _sections(self.text):
            text, source = f"{heading}: {body}" if heading else body, self.source or file
            bullet = f"{text} {self.source} {self.origin} {self.seen}{' always' * is_always}"
            section = Section(new_id(text), text, "knowledge", time=self.date, origin=self.origin, bullet=bullet)
            section = replace(section, source=source, heading=heading, seen_by=self.seen, is_always=is_always)
            found.append(replace(section, layer=layer_of(file), file=file))
        return found


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """A long section comes in pieces that fit a prompt's budget."""
    for heading, blocks in _outline(without_front_matter(text)):
        piece = ""
        for part in (part for block in blocks for part in _parts(block)):
            if piece and len(piece) + len(part) > _SECTION_CHARS:
                yield heading, piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
        if piece:
            yield heading, piece


def _outline(text: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each heading, after the one above it, with the paragraphs, items, tables and code below it."""
    trail: dict[int, str] = {}
    blocks: list[list[str]] = [[]]
    fence = ""
    for line in [*text.splitlines(), None]:
        if line is None or (not fence and (heading := re.match(_HEADING, line[:300]))):
            yield " › ".join(list(trail.values())[-2:]), blocks
            if line and heading:
                trail = {level: name for level, name in trail.items() if level < len(heading[1])}
                trail[len(heading[1])], blocks = one_line(heading[2])[:80], [[]]
            continue
        if not fence and (not line.strip() or re.match(MARKER, line)):
            blocks.append([])
        if marks := re.match(_FENCE, line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        if line.strip(" \t|:-"):
            blocks[-1].append(one_line(line))


def _parts(block: list[str]) -> Iterator[str]:
    """Lines of code keep a mark between them, and each piece of a table repeats its header."""
    is_table = len(block) > 1 and block[0].startswith("|")
    joint = " ⏎ " if is_table or any(re.match(_FENCE, line) for line in block) else " "
    head, lines = (block[:1], block[1:]) if is_table else ([], block)
    taken: list[str] = []
    cuts = rf"\S.{{0,{_SECTION_CHARS}}}(?= |$)|\S{{1,{_SECTION_CHARS}}}"
    for line in re.findall(f"(?m){cuts}", "\n".join(lines)):
        if taken and sum(map(len, taken)) + len(line) > _SECTION_CHARS:
            yield joint.join(head + taken)
            taken = []
        taken.append(line)
    if taken:
        yield joint.join(head + taken)
