"""Cutting a message into its typed lines and the blocks that are set apart from them."""

import re
from collections.abc import Iterator

from memory_skills.lean import NamedTuple

_FENCE = r"`{3,}|~{3,}|\"{3}|'{3}"
_OPENING_TAG = r"<!--|<([A-Za-z][\w-]{0,30})(?: [^<>]{0,200})?>"
_CLOSING_QUOTES = {'"': '"', "“": "”", "«": "»", "「": "」"}
_MAX_ELEMENTS = 50


class Line(NamedTuple):
    text: str
    is_set_apart: bool = False  # in a fence, a quotation, an element or an indented block


def lines_of(text: str) -> list[Line]:
    if "\n" not in text and not any(mark in text for mark in ("```", '"""', "</", "<!--")):
        return [Line(text.strip(), text.startswith(">"))]
    parts = [inner for part in _split(text, _fences(text)) for inner in _without_elements(part)]
    return [line for part in parts for line in ([part] if part.is_set_apart else _typed_lines(part.text))]


def _split(text: str, spans: Iterator[tuple[int, int, int, int]]) -> Iterator[Line]:
    """A span is where a block opens, where its content starts and ends, and where it closes."""
    position = 0
    for opens, start, end, closes in spans:
        yield Line(text[position:opens].rstrip())
        yield Line(text[start:end], is_set_apart=True)
        position = closes
    yield Line(text[position:])


def _fences(text: str) -> Iterator[tuple[int, int, int, int]]:
    opening, depth = None, 0
    for mark in re.finditer(rf"({_FENCE})([\w+-]{{1,20}}(?=[ \t\r]{{0,9}}\n))?", text):
        starts_line = not text[max(mark.start() - 9, 0) : mark.start()].rpartition("\n")[2].strip()
        if opening is None:
            opening, depth = mark, 1
        elif mark[1].startswith(opening[1]):
            # A fence that names a language opens a block, also inside a pasted README.
            depth += 1 if mark[2] and starts_line else -1
            if not depth:
                yield opening.start(), opening.end(), mark.start(), mark.end()
                opening = None
    if opening:
        yield opening.start(), opening.end(), len(text), len(text)


def _without_elements(part: Line) -> Iterator[Line]:
    has_markup = not part.is_set_apart and ("</" in part.text or "<!--" in part.text)
    return _split(part.text, _elements(part.text)) if has_markup else iter([part])


def _elements(text: str) -> Iterator[tuple[int, int, int, int]]:
    """An element runs to the last tag that could close it, so its content cannot end it early."""
    position = 0
    unclosed: set[str] = set()
    for tag in re.finditer(_OPENING_TAG, text):
        # Claude Code closes a paste with its id, as it opened it.
        closing = f"</{tag[0][1:]}" if tag[1] == "pasted_content" else f"</{tag[1]}>" if tag[1] else "-->"
        if tag.start() < position or closing in unclosed:
            continue
        end = len(text) if len(unclosed) > _MAX_ELEMENTS else text.rfind(closing, tag.end())
        if end < 0:
            unclosed.add(closing)
        else:
            position = end + len(closing)
            yield tag.start(), tag.end(), end, position


def _typed_lines(text: str) -> Iterator[Line]:
    lines = text.splitlines()
    # Text that is indented as a whole was not set apart from anything.
    has_margin = all(line.startswith(("    ", "\t")) for line in lines[:1] + lines[-1:] if line)
    last_with = {mark: place for place, line in enumerate(lines) for mark in line.rstrip(" .")[-1:]}
    quoted_until, in_list = -1, False
    for place, line in enumerate(lines):
        bare = line.strip()
        closing = _CLOSING_QUOTES.get(bare[:1], "")
        if closing and closing not in bare[1:]:
            quoted_until = max(quoted_until, last_with.get(closing, -1))
        is_indented = line.startswith(("    ", "\t")) and bool(bare)
        in_list = in_list if is_indented or not bare else list_marker(bare) > 0
        is_apart = place <= quoted_until or bare.startswith(">") or (is_indented and not in_list and not has_margin)
        yield Line(bare.lstrip("> "), is_apart)


def list_marker(line: str) -> int:
    """The length of the bullet or number that the line opens with."""
    found = re.match(r"(?:[-*+•]|\d{1,3}[.)]) +", line) if line[:1] in "-*+•0123456789" else None
    return found.end() if found else 0
