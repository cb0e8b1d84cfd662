"""A host's settings file, JSON or TOML. Whatever is not ours stays as it is written."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from memory_skills.errors import MemskillsError
from memory_skills.store.files import Json, decode, read_bytes, write_atomically

_GAP = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$.+-]+""", re.DOTALL)
_PIECE = re.compile(rf"//[^\n]*|/\*.*?\*/|{_SCALAR.pattern}", re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    is_json5: bool = False

    def read(self) -> Json:
        text, is_toml = self._text(), self.path.suffix == ".toml"
        try:
            settings = tomlkit.parse(text) if is_toml else parse(text, is_json5=self.is_json5)
        except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
            raise self.refusal(f"is not valid {'TOML' if is_toml else 'JSON'}: {error}") from None
        if not isinstance(settings, dict):
            raise self.refusal("does not hold an object")
        return settings

    @contextmanager
    def editing(self) -> Iterator[Json]:
        """Saves what the caller changes. A file with nothing left in it is removed."""
        settings, before = self.read(), self._text()
        yield settings
        if self.path.suffix == ".toml":
            after = _as_toml(settings, before)
            after = after.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in before else after
            after = after.rstrip() + before[len(before.rstrip()) :] if before.strip() else after
        else:
            after = edited(before, settings)
        if after.strip() in ("", "{}") and not self.path.is_symlink():
            remove_file(self.path)
        elif after != before:
            mark = "\ufeff" * read_bytes(self.path).startswith(
                (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            )
            # Dotfile managers link the settings; the link must stay one.
            write_atomically(self.path.resolve(), (mark + after).encode(), private=False)

    def refusal(self, fault: str) -> MemskillsError:
        return MemskillsError(f"{self.path} {fault}. Mend it and try again; it was not changed.")

    def _text(self) -> str:
        text = decode(read_bytes(self.path))
        return text if text.strip() or self.path.suffix == ".toml" else "{}\n"


def _as_toml(settings: Json, before: str) -> str:
    """tomlkit takes the comments after a table away with it, so a plain cut is tried first."""
    cut = re.sub(r"(?m)(?:^\r?\n)?^\[mcp_servers\.memskills\].*\n(?:\w+ = .*(?:\n|\Z))*", "", before)
    with suppress(tomlkit.exceptions.TOMLKitError):
        if tomlkit.parse(cut) == settings:
            return cut
    return tomlkit.dumps(settings)


def remove_file(path: Path) -> None:
    """With the folders that held nothing else."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.parents:
            if folder == Path.home():
                break
            folder.rmdir()
            if folder.name.startswith("."):
                break


@dataclass
class _Node:
    start: int  # of the value
    end: int = 0
    value: Any = None
    opening: int = 0  # of its key, if it has one
    key: str | None = None
    comma: int | None = None  # where the comma after it stands
    children: list["_Node"] = field(default_factory=list)


def parse(text: str, *, is_json5: bool = False) -> Any:
    """Comments are always allowed. Raises ValueError."""
    return _Parser(text, is_json5).document().value


def edited(text: str, wanted: Any) -> str:
    """The text changed to hold this value, one entry at a time."""
    while (root := _Parser(text, True).document()).value != wanted:
        text = _step(text, root, wanted)
    return text


class _Parser:
    def __init__(self, text: str, is_json5: bool) -> None:
        self._text, self._is_json5, self._at = text, is_json5, 0

    def document(self) -> _Node:
        root = self._value()
        if self._peek():
            raise self._error("the end of the file")
        return root

    def _value(self) -> _Node:
        first = self._peek()
        node = _Node(self._at, opening=self._at)
        if first in _CLOSERS:
            self._fill(node, _CLOSERS[first])
        else:
            node.value = self._scalar()
        node.end = self._at
        return node

    def _fill(self, node: _Node, closer: str) -> None:
        self._at += 1
        while self._peek() != closer:
            if node.children and node.children[-1].comma is None:
                raise self._error(f"a comma or {closer}")
            node.children.append(child := self._member() if closer == "}" else self._value())
            if self._peek() == ",":
                child.comma, self._at = self._at, self._at + 1
        if node.children and node.children[-1].comma is not None and not self._is_json5:
            raise self._error("a value after the comma")
        self._at += 1
        children = node.children
        node.value = {each.key: each.value for each in children} if closer == "}" else [c.value for c in children]

    def _member(self) -> _Node:
        opening, key = self._at, str(self._scalar())
        if self._peek() != ":":
            raise self._error("a colon")
        self._at += 1
        node = self._value()
        node.opening, node.key = opening, key
        return node

    def _scalar(self) -> Any:
        found = _SCALAR.match(self._text, self._at)
        if not found:
            raise self._error("a value")
        try:
            value = json.loads(found[0], parse_constant=str)
        except ValueError:
            if not self._is_json5:
                raise self._error("a value") from None
            value = found[0].strip("'")  # only ever compared, never written back
        self._at = found.end()
        return value

    def _peek(self) -> str:
        gap = _GAP.match(self._text, self._at)
        self._at = gap.end() if gap else self._at
        return self._text[self._at : self._at + 1]

    def _error(self, expected: str) -> ValueError:
        return ValueError(f"expected {expected} on line {self._text.count(chr(10), 0, self._at) + 1}")


def _step(text: str, node: _Node, wanted: Any) -> str:
    if type(node.value) is not type(wanted) or not isinstance(wanted, dict | list):
        return text[: node.start] + json.dumps(wanted, ensure_ascii=False) + text[node.end :]
    if isinstance(wanted, dict):
        # Of two entries with one key, the last counts.
        for key, child in {child.key: child for child in node.children}.items():
            if key not in wanted:
                return _without(text, node, child)
            if child.value != wanted[key]:
                return _step(text, child, wanted[key])
        key = next(key for key in wanted if key not in node.value)
        return _with(text, node, f"{json.dumps(key)}: ", wanted[key])
    for place, child in enumerate(node.children):
        if place >= len(wanted) or child.value != wanted[place]:
            is_longer = len(node.children) > len(wanted)
            return _without(text, node, child) if is_longer else _step(text, child, wanted[place])
    return _with(text, node, "", wanted[len(node.children)])


def _with(text: str, parent: _Node, label: str, value: Any) -> str:
    newline, closer = "\r\n" if "\r\n" in text else "\n", parent.end - 1
    step = found[1] if (found := re.search(r"(?m)^([ \t]+)\S", text)) else "  "
    line = text[text.rfind("\n", 0, parent.start) + 1 :]
    outer = newline + line[: len(line) - len(line.lstrip(" \t"))]
    # After any comment on the last entry, which stays on its line.
    place = len(text[:closer].rstrip())
    is_spread = "\n" in text[place:closer]
    if parent.children and not is_spread:
        entry = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        entry = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}".replace("\n", outer + step)
    if not parent.children:
        return text[:place] + entry + ("" if is_spread else outer) + text[place:]
    last = parent.children[-1]
    if last.comma is not None:
        return f"{text[:place]}{entry},{text[place:]}"
    return f"{text[: last.end]},{text[last.end : place]}{entry}{text[place:]}"


def _without(text: str, parent: _Node, child: _Node) -> str:
    head, tail = text[: child.opening].rstrip(), text[child.end :]
    if child.comma is not None:
        tail = text[child.end : child.comma] + text[child.comma + 1 :]
    elif len(parent.children) > 1 and (comma := parent.children[-2].comma) is not None:
        head = head[:comma] + head[comma + 1 :]
    # A person's comments inside what is taken out stay behind.
    inner = (found[0] for found in _PIECE.finditer(text, child.start, child.end))
    if comments := [piece.rstrip() for piece in inner if piece[0] == "/"]:
        gap = text[len(text[: child.opening].rstrip()) : child.opening]
        return (
            head
            + "".join((gap if "\n" in gap else "\n") + comment for comment in comments)
            + ("" if re.match(r"[ \t]*\r?\n", tail) else "\n")
            + tail
        )
    if len(head) == parent.start + 1 and len(parent.children) == 1:
        return head + tail.lstrip()
    # What follows must not end up inside a line comment.
    needs_break = "//" in head.rpartition("\n")[2] and "\n" in text[len(head) : child.opening]
    return head + ("\n" if needs_break and not re.match(r"[ \t]*\r?\n", tail) else "") + tail
