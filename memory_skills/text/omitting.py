"""Taking statements out of a text, with the lines that say nothing without them."""

import re
from collections.abc import Callable, Iterator

from memory_skills.text.blocks import list_marker
from memory_skills.text.sentences import split_sentences


def without_statements(text: str, is_unwanted: Callable[[str], bool]) -> str:
    """A heading takes its section along, "Salaries:" its list, and a table's header its rows."""
    kept: list[str] = []
    opener, previous, is_fenced = "", "", False  # `opener` went, and takes what is under it
    for passage in _passages(text):
        is_fenced ^= passage.lstrip().startswith(("```", "~~~"))
        if opener and _is_under(opener, previous, passage, is_fenced):
            previous = passage if passage.strip() or previous != opener else previous
            continue
        sentences = split_sentences(" ".join(passage.split()))
        left = [sentence for sentence in sentences if not is_unwanted(sentence)]
        is_row, opener = passage.lstrip().startswith("|"), ""
        if left == sentences:
            kept.append(passage)
        elif left and not is_row and not _level(passage):
            margin = len(passage) - len(passage.lstrip()) + list_marker(passage.lstrip())
            rest = " ".join(left)
            kept.append(passage[:margin] + rest[list_marker(rest + " ") :] + passage[len(passage.rstrip()) :])
        is_inner_row = is_row and previous.lstrip().startswith("|")
        if sentences[-1:] != left[-1:] and not is_inner_row and not (is_fenced and _level(passage)):
            opener = passage
        previous = passage
    return "".join(kept)


def _passages(text: str) -> Iterator[str]:
    """Lines, but one that was wrapped comes with its rest."""
    lines: list[str] = []
    for line in text.splitlines(keepends=True):
        last = lines[-1].strip() if lines else ""
        if lines and not (len(last) > 40 and last[-1] not in ".!?:;{}|" and line.lstrip()[:1].islower()):
            yield "".join(lines)
            lines = []
        lines.append(line)
    yield "".join(lines)


def _level(line: str) -> int:
    return len(heading[1]) if (heading := re.match(r"(#{1,6}) ", line)) else 0


def _is_under(opener: str, previous: str, line: str, is_fenced: bool) -> bool:
    if _level(opener):
        return is_fenced or not 0 < _level(line) <= _level(opener)
    if opener.lstrip().startswith("|"):
        return line.lstrip().startswith("|")
    depth, opener_depth = (len(each) - len(each.lstrip(" \t")) for each in (line, opener))
    if list_marker(opener.lstrip()) or not opener.rstrip("*\r\n ").endswith((":", "：")):
        return bool(list_marker(opener.lstrip()) and line.strip()) and depth > opener_depth
    if not line.strip():
        return previous == opener
    is_listed = list_marker(line.lstrip()) or line.lstrip().startswith(("|", "```", "~~~"))
    return bool(is_fenced or is_listed or depth > opener_depth or re.match(r".{1,40}[:=\t-] ?\W?\d", line))
