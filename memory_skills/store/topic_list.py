"""The table in a SKILL.md that says which topic file covers what. It has no bullets, which would be facts."""

import re
from collections.abc import Collection
from urllib.parse import quote

from memory_skills.store.description import LEAD_IN, NO_KEYWORDS, chosen_keywords
from memory_skills.store.layout import holds_superseded, is_document
from memory_skills.store.markdown import FRONT_MATTER, MarkdownFile
from memory_skills.store.summaries import SUMMARY_MARK
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact

_LIST = r"(?s)<!-- topics -->.*?<!-- /topics -->(?:\r?\n){0,2}"
_HEAD = "| Topic | Holds |\n|---|---|\n"
_ROWS_IN_SKILL, _ROWS_IN_INDEX = 20, 100
# In bytes, as the limits of a file are. The facts that fit no topic have nothing but keywords to be found by.
_KEYWORD_BYTES, _LEFT_OVER_BYTES = 180, 700


def without_list(text: str) -> str:
    return re.sub(_LIST, "", text)


def topic_files(files: Collection[str], skill: str) -> list[str]:
    references = skill.replace("SKILL.md", "references/")
    inside = (name for name in files if name.startswith(references) and not is_document(name))
    return sorted(name for name in inside if not holds_superseded(name) and not _is_index(name))


def topic_of(name: str) -> str:
    return re.sub(r"(?:-\d+)?\.md$", "", name.rpartition("/")[2])


def _is_index(name: str) -> bool:
    return topic_of(name) == "topic-index"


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
    body = re.sub(FRONT_MATTER, "", file.text).replace(SUMMARY_MARK, "")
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
        start = header.end() if (header := re.match(FRONT_MATTER, file.text)) else 0
        start += title.end() if (title := re.match(r"\s*# .*\n(?:\r?\n)?", file.text[start:])) else 0
        file.text = file.text[:start] + table + file.text[start:]
