"""What a file holds: separate facts, or a document that has to stay whole."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import frontmatter

from memory_skills.capture.messages import clean, parse_time, without_private
from memory_skills.errors import MemskillsError
from memory_skills.learn.offline.kinds import kind_of
from memory_skills.store.documents import without_front_matter
from memory_skills.store.facts import ACTIVE, MARKER, MAX_FACT_CHARS, PENDING, SUPERSEDED, Fact, is_time, new_id
from memory_skills.store.files import Json, decode
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.keywords import topic_tags
from memory_skills.text.plain import one_line, visible
from memory_skills.text.secrets import redact

EMPTY = "empty"
MAX_SOURCE_BYTES = 50_000_000
_TEXT = (".md", ".mdc", ".markdown", ".txt", ".cursorrules")
_NOTE_CHARS = 800
_CATEGORY_OF_TYPE = {"user": "identity", "feedback": "preferences", "project": "knowledge", "reference": "knowledge"}


def read_source(path: Path) -> list[Fact] | str:
    """The error says why the file is skipped."""
    if not path.is_file():
        raise MemskillsError("a folder that is not searched" if path.is_dir() else "no such file")
    kind = (path.suffix or path.name).lower()
    if kind not in (*_TEXT, ".json"):
        raise MemskillsError("not markdown, text or JSON")
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise MemskillsError(f"larger than {MAX_SOURCE_BYTES // 10**6} MB; split it")
    text = decode(path.read_bytes())
    if "\0" in text:
        raise MemskillsError("binary data, not text")
    if kind == ".json":
        return _exported(text)
    # Our pointer in AGENTS.md is nothing to remember.
    text = re.sub(r"(?s)<!-- memskills -->.{0,999}?<!-- /memskills -->", "", text)
    text = redact(without_private(visible(text.replace("\r\n", "\n"))))
    if not without_front_matter(text).strip():
        raise MemskillsError(EMPTY)
    return _note(text) or text


def _note(text: str) -> list[Fact]:
    """A short file of Claude Code's memory is one fact, and its front matter says of which kind."""
    header: Json = {}
    with suppress(Exception):  # PyYAML raises all kinds
        header = frontmatter.parse(text)[0] if len(text) < 3 * _NOTE_CHARS else {}
    metadata, body = header.get("metadata"), without_front_matter(text)
    kind = metadata.get("type") if isinstance(metadata, dict) else header.get("type")
    if str(kind) not in _CATEGORY_OF_TYPE or len(body) > _NOTE_CHARS or re.search(r"(?m)^(?:```|\||#)", body):
        return []
    fact = new_fact(re.sub(f"(?m)^{MARKER}", "", body), category=_CATEGORY_OF_TYPE[str(kind)])
    about = one_line(str(header.get("description") or ""))[:60]
    return [fact._replace(tags=(*fact.tags, about) if about else fact.tags)]


def new_fact(text: str, *, category: str = "", time: str = "") -> Fact:
    text = redact(one_line(clean(text)))
    return Fact(new_id(text), text, category or kind_of(text).category, time=time, tags=topic_tags(text))


def _exported(text: str) -> list[Fact]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MemskillsError(f"not valid JSON: {error}") from None
    rows = value.get("results", value.get("memories", value.get("items"))) if isinstance(value, dict) else value
    if not isinstance(rows, list):
        raise MemskillsError("JSON, but neither a Mem0 export nor the output of `memskills list --json`")
    facts: list[Fact] = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict) or not isinstance(row.get("text", row.get("memory", row.get("content"))), str):
            raise MemskillsError(f'entry {number} has no "memory" or "text"; mend it or take it out')
        facts += [_own(row)] if "text" in row and row.get("category") in CATEGORIES else _from_mem0(row)
    return [fact for fact in facts if fact.text]


def _own(row: Json) -> Fact:
    """A row of `list --json`, with every field as it was."""
    time, until = (str(row.get(key) or "") for key in ("time" if row.get("time") else "date", "until"))
    extras = row["extras"] if isinstance(row.get("extras"), dict) else {}
    fact = new_fact(row["text"], category=row["category"], time=time if is_time(time) else "")
    return fact._replace(
        id=row["id"] if _is_id(row.get("id")) else fact.id,
        status=row["status"] if row.get("status") in (SUPERSEDED, PENDING) else ACTIVE,
        tags=_words(row.get("tags")),
        origin="agent" if row.get("origin") == "agent" else "user",
        replaces=tuple(filter(_is_id, _words(row.get("replaces")))),
        until=until[:10] if is_time(until) else "",
        extras=tuple((key, redact(str(value))) for key, value in extras.items() if re.fullmatch("[a-z]{2,20}", key)),
    )


def _from_mem0(row: Json) -> Iterator[Fact]:
    text, time = row.get("text", row.get("memory", row.get("content"))), ""
    with suppress(MemskillsError):
        time = parse_time(row.get("updated_at") or row.get("created_at"))
    tags = _words(row.get("categories") or row.get("tags"))
    for part in re.findall(rf"(?s)\S.{{0,{MAX_FACT_CHARS - 1}}}(?=\s|$)|\S{{1,{MAX_FACT_CHARS}}}", redact(text)):
        fact = new_fact(part, time=time)
        yield fact._replace(tags=tags or fact.tags)


def _is_id(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"(?=[a-z]*\d)[a-z0-9]{6,12}", value) is not None


def _words(value: object) -> tuple[str, ...]:
    return tuple(filter(None, (redact(one_line(str(word))) for word in value))) if isinstance(value, list) else ()
