"""A markdown file as a person saved it: its bullets can be edited, and every other byte stays."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from memory_skills.bundled import template_path
from memory_skills.lean import replace
from memory_skills.store.bullets import MARKER, parse_bullet
from memory_skills.store.facts import Fact
from memory_skills.store.files import read_bytes
from memory_skills.store.front_matter import (
    body_start,
)
from memory_skills.text.secrets import MASK, redact

# Fences, comments and rules are matched only so that what looks like a bullet inside them is passed over.
_BLOCK = rf"""(?mx)^[ \t]*(?:
    (?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}})(?s:.*?)(?:\n[ \t]*(?P=fence)[`~]*[ \t\r]*$|\Z)
  | <!--(?s:.*?)(?:-->|\Z)
  | (?:[-*][ \t]*){{3,}}\r?$
  | (?P<bullet>{MARKER}[^\S\r\n]*\S[^\r\n]*
      (?:(?<!-->)\r?\n(?![ \t]*(?:{MARKER}|```|~~~|\||>))(?:[ \t]+\S|[a-z(ß-öø-ÿα-ωа-џ])[^\r\n]*)*)
)"""


class MarkdownFile:
    def __init__(self, data: bytes) -> None:
        self._encoding = encoding_of(data)
        is_wide = "16" in self._encoding
        self._errors = "surrogatepass" if is_wide else "surrogateescape"
        self._odd_byte = data[-1:] if is_wide and len(data) % 2 else b""
        text = data.removesuffix(self._odd_byte).decode(self._encoding, self._errors)
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._ends_lines_with_cr = "\r" in text and "\n" not in text
        self.text = text.removeprefix("\ufeff").replace("\r", "\n" if self._ends_lines_with_cr else "\r")
        self.newline = "\r\n" if "\r\n" in self.text else "\n"

    @classmethod
    def read(cls, path: Path) -> "MarkdownFile":
        return cls(read_bytes(path))

    def to_bytes(self) -> bytes:
        text = self.text.replace("\n", "\r") if self._ends_lines_with_cr else self.text
        try:
            return (self._mark + text).encode(self._encoding, self._errors) + self._odd_byte
        except UnicodeEncodeError:
            # A legacy code page cannot hold the new text.
            return text.encode("utf-8", "replace")

    def bullets(self) -> list[str]:
        return [_readable(block[0]) for block in self._bullet_blocks()]

    def facts(self, name: str) -> list[Fact]:
        return [parse_bullet(bullet, name) for bullet in self.bullets()]

    def edit(self, remove: Collection[str] = (), add: Sequence[str] = ()) -> None:
        """Take out some bullets, and add others. Doing it twice changes nothing."""
        blocks = self._bullet_blocks()
        present = {block[0].lstrip() for block in blocks}
        new = "".join(bullet + self.newline for bullet in dict.fromkeys(add) if bullet.lstrip() not in present)
        # The index knows a bullet that holds a secret only in its masked form.
        has_masked = any(MASK in bullet for bullet in remove)
        splices = [
            (block.start(), self._line_end(block.end()), "")
            for block in (blocks if remove else ())
            if _readable(block[0]) in remove or (has_masked and redact(_readable(block[0])) in remove)
        ]
        splices += self._outdents(blocks, {start for start, _, _ in splices}) if splices else []
        pieces, done = [], 0
        for start, end, text in sorted([*splices, self._insertion(blocks, new)] if new else splices):
            pieces.append(self.text[done:start])
            if text and "".join(pieces)[-1:] not in ("", "\n"):
                pieces.append(self.newline)
            pieces.append(text)
            done = end
        self.text = "".join(pieces) + self.text[done:]

    def sub_bullets(self) -> dict[str, list[str]]:
        """Of each bullet that has any, at every depth."""
        return {
            _readable(parent[0]): [_readable(child[0]) for child in children]
            for parent, children in self._families(self._bullet_blocks()).items()
        }

    def led_in(self, name: str) -> dict[str, Fact]:
        """Sub-bullets that go on from a bullet which ends in a colon. Their `under` has its words."""
        found: dict[str, Fact] = {}
        for bullet, below in self.sub_bullets().items() if re.search(r"\n[ \t]", self.text) else ():
            if (opening := parse_bullet(bullet, name).text).endswith((":", "：")):
                found |= {child: replace(parse_bullet(child, name), under=redact(opening)) for child in below}
        return found

    def _families(self, blocks: list[re.Match[str]]) -> dict[re.Match[str], list[re.Match[str]]]:
        families: dict[re.Match[str], list[re.Match[str]]] = {}
        above: list[re.Match[str]] = []
        for block in blocks if any(block[0][0] in " \t" for block in blocks) else ():
            is_same_list = above and not re.search(r"\n\S", self.text[above[-1].end() : block.start()])
            above = [each for each in above if is_same_list and len(_indent(each[0])) < len(_indent(block[0]))]
            for parent in above:
                families.setdefault(parent, []).append(block)
            above.append(block)
        return families

    def _outdents(self, blocks: list[re.Match[str]], leaving: set[int]) -> list[tuple[int, int, str]]:
        """Sub-bullets whose parent leaves take its place, where the bullet above would otherwise adopt them."""
        families = self._families(blocks)
        ends = {self._line_end(block.end()) for block in blocks} if families else set()
        extra: dict[re.Match[str], int] = {}
        for parent, children in families.items():
            if parent.start() in leaving and (parent.start() in ends or parent.start() - len(self.newline) in ends):
                for child in (child for child in children if child.start() not in leaving):
                    extra[child] = extra.get(child, 0) + len(_indent(children[0][0])) - len(_indent(parent[0]))
        return [(child.start(), child.start() + min(n, len(_indent(child[0]))), "") for child, n in extra.items()]

    def _insertion(self, blocks: list[re.Match[str]], new: str) -> tuple[int, int, str]:
        """After the last bullet above the first section, since a person's section is about something else."""
        outline = self.outline() if "##" in self.text else []
        loose = [block for block in blocks if not outline or block.start() < outline[0].start()]
        if outline and not loose:
            return outline[0].start(), outline[0].start(), new + self.newline
        place = self._line_end(loose[-1].end()) if loose else self._open_end()
        return place, place, new

    def outline(self) -> list[re.Match[str]]:
        """The second-level headings, but for what looks like one in a fence or a comment."""
        blocks = self._blocks()
        found = re.compile(r"(?m)^##[ \t]+(\S[^\r\n]*)").finditer(self.text, body_start(self.text))
        fenced = [block.span() for block in blocks if not block["bullet"]]
        return [heading for heading in found if not any(start <= heading.start() < end for start, end in fenced)]

    def sections(self) -> list[tuple[str, str]]:
        """Each second-level heading's title, and its text from the heading on."""
        outline = self.outline()
        ends = [heading.start() for heading in outline[1:]] + [len(self.text)]
        return [(heading[1], self.text[heading.start() : end]) for heading, end in zip(outline, ends, strict=False)]

    def replace(self, bullets: Mapping[str, str]) -> None:
        """Each in its place, so that it stays in its section."""
        for block in reversed(self._bullet_blocks() if bullets else []):
            if new := bullets.get(_readable(block[0])):
                self.text = self.text[: block.start()] + _indent(block[0]) + new + self.text[block.end() :]

    def insert_after(self, anchor: str, lines: str) -> None:
        """Both are whole lines. Nothing happens unless the anchor stands exactly once, or if the lines follow it."""
        anchor, lines = anchor.replace("\n", self.newline), lines.replace("\n", self.newline)
        # A whole section goes below the facts that were added at its place, which are not about it.
        added = r"(?:- .*-->\r?\n)*" if lines.lstrip().startswith("#") and "\n- " in lines else ""
        places = [found.end() for found in re.finditer(f"(?m)^{re.escape(anchor)}{added}", self.text)]
        if len(places) == 1 and not self.text.startswith(lines, places[0]):
            self.text = self.text[: places[0]] + lines + self.text[places[0] :]

    def drop_repeats(self) -> None:
        first = {block[0]: block.start() for block in reversed(self._bullet_blocks())}
        for block in reversed(self._bullet_blocks()):
            if block.start() != first[block[0]]:
                self.text = self.text[: block.start()] + self.text[self._line_end(block.end()) :]

    def _blocks(self) -> list[re.Match[str]]:
        return list(re.compile(_BLOCK).finditer(self.text, body_start(self.text)))

    def _bullet_blocks(self) -> list[re.Match[str]]:
        return [block for block in self._blocks() if block["bullet"]]

    def _line_end(self, position: int) -> int:
        return self.text.find("\n", position) + 1 or len(self.text)

    def _open_end(self) -> int:
        """The end of the file, or the start of a fence or comment that runs to it and would swallow a bullet."""
        blocks = self._blocks()
        return blocks[-1].start() if blocks and blocks[-1].end() == len(self.text) else len(self.text)


def encoding_of(data: bytes) -> str:
    """The codec in which a person's file is written back, so that it stays as their editor saved it."""
    found = json.detect_encoding(data)
    if found == "utf-16" or (found.startswith("utf-16") and data[:64].count(0) >= 4):  # more than a stray zero
        return "utf-16-be" if found == "utf-16-be" or data[0] == 0xFE else "utf-16-le"
    # One stray byte among valid non-ASCII text is damaged UTF-8, not a Windows code page.
    return "cp1252" if not data.isascii() and data.decode("utf-8", "ignore").isascii() else "utf-8"


def _indent(bullet: str) -> str:
    return bullet[: len(bullet) - len(bullet.lstrip())]


def _readable(bullet: str) -> str:
    """Bytes that are not text stay in the file, but must not reach the index."""
    return bullet if bullet.isascii() else bullet.encode("utf-8", "replace").decode()


def skeleton(name: str) -> bytes:
    folder, _, file = name.rpartition("/")
    return read_bytes(template_path(f"skills/{folder}.md" if file == "SKILL.md" else f"skills/{file}"))
