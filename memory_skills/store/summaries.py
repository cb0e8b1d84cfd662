"""The line under a file's title that says what it holds. A comment marks it as ours to rewrite."""

import re

from memory_skills.store.markdown import FRONT_MATTER, MarkdownFile
from memory_skills.text.plain import shorten

SUMMARY_MARK = " <!-- summary -->"
_LINE = rf"(?m)^(.*){SUMMARY_MARK}"
_MAX_CHARS = 240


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
