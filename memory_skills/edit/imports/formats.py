"""What a file holds: separate facts, or a document that has to stay whole."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.edit.imports.archive import KEY, Archive, edited
from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.store.bullets import MARKER, with_fields
from memory_skills.store.change import placed
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    MAX_FACT_CHARS,
    PENDING,
    SUPERSEDED,
    Fact,
    in_scope,
    is_time,
    new_id,
)
from memory_skills.store.filenames import CATEGORIES, OWN, USERS
from memory_skills.store.files import Json, decode
from memory_skills.store.front_matter import (
    read_front_matter,
    without_front_matter,
)
from memory_skills.store.journal import parse_time
from memory_skills.text.cleaning import clean, without_private
from memory_skills.text.kinds import kind_of
from memory_skills.text.plain import one_line, visible
from memory_skills.text.secrets import redact

EMPTY = "empty"
MAX_SOURCE_BYTES = 50_000_000
_TEXT = (".md", ".mdc", ".markdown", ".txt", ".cursorrules")
_NOTE_CHARS = 800
_TEXT_KEYS = ("text", "memory", "content")
_FIELD = r"\w[\w.-]{0,60}"
_CATEGORY_OF_TYPE = {"user": "identity", "feedback": "preferences", "project": "knowledge", "reference": "knowledge"}


def read_source(path: Path, passed: Counter[str]) -> Archive | list[Fact] | str:
    """The error says why the file is skipped. Entries that are skipped are counted in `passed`, by the reason."""
    if not path.is_file():
        raise MemskillsError("a folder that is not searched" if path.is_dir() else "no such file")
    with path.open("rb") as file:
        is_export = re.match(rf'\s*{{\s*"{KEY}"', decode(file.read(200)))  # whatever its name or size
    kind = ".json" if is_export else (path.suffix or path.name).lower()
    if kind not in (*_TEXT, ".json"):
        raise MemskillsError("not markdown, text or JSON")
    if path.stat().st_size > MAX_SOURCE_BYTES and not is_export:
        raise MemskillsError(f"larger than {MAX_SOURCE_BYTES // 10**6} MB; split it")
    text = decode(path.read_bytes())
    if "\0" in text:
        raise MemskillsError("binary data, not text")
    if kind == ".json":
        return _exported(text, passed)
    # Our pointer in AGENTS.md is nothing to remember.
    text = re.sub(r"(?s)<!-- memskills -->.{0,999}?<!-- /memskills -->", "", text)
    text = redact(without_private(visible(text.replace("\r\n", "\n"))))
    if not without_front_matter(text).strip():
        raise MemskillsError(EMPTY)
    return _note(text) or text


def _note(text: str) -> list[Fact]:
    """A short file of Claude Code's memory is one fact, and its front matter says of which kind."""
    header = (len(text) < 3 * _NOTE_CHARS and read_front_matter(text)) or {}
    metadata, body = header.get("metadata"), without_front_matter(text)
    kind = metadata.get("type") if isinstance(metadata, dict) else header.get("type")
    if str(kind) not in _CATEGORY_OF_TYPE or len(body) > _NOTE_CHARS or re.search(r"(?m)^(?:```|\||#)", body):
        return []
    fact = new_fact(re.sub(f"(?m)^{MARKER}", "", body), category=_CATEGORY_OF_TYPE[str(kind)])
    about = one_line(str(header.get("description") or ""))[:60]
    return [replace(fact, tags=(about,) if about else ())]


def new_fact(text: str, *, category: str = "", time: str = "") -> Fact:
    text = redact(one_line(clean(text)))
    return Fact(new_id(text), text, category or kind_of(text).category, time=time)


def _exported(text: str, passed: Counter[str]) -> Archive | list[Fact]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MemskillsError(f"not valid JSON: {error}") from None
    if isinstance(value, dict) and KEY in value:
        return Archive.from_json(value)
    rows = value.get("results", value.get("memories", value.get("items"))) if isinstance(value, dict) else value
    if not isinstance(rows, list):
        raise MemskillsError("JSON, but not from Mem0, `memskills export` or `memskills list --json`")
    readable = [row for row in rows if _text_of(row)]
    if any(rows) and not any(isinstance(row, dict) and row.keys() & _TEXT_KEYS for row in rows):
        raise MemskillsError('no entry has a "memory" or "text"')
    passed["without text"] += len(rows) - len(readable)
    passed.update(filter(None, map(_retirement, readable)))
    current = [row for row in readable if not _retirement(row)]
    facts = [fact for row in current for fact in ([_own(row)] if _is_own(row) else _from_mem0(row))]
    return _listing(facts) if any(map(_is_own, current)) else [fact for fact in facts if fact.text]


def _is_own(row: Json) -> bool:
    return "text" in row and row.get("category") in CATEGORIES


def _text_of(row: object) -> str:
    texts = [row.get(key) for key in _TEXT_KEYS] if isinstance(row, dict) else []
    return next((text for text in texts if isinstance(text, str) and clean(text)), "")


def _retirement(row: Json) -> str:
    """Why the other tool no longer serves it."""
    states = [str(row.get(key)).lower() for key in ("state", "status")]
    if (
        row.get("deleted_at")
        or row.get("is_deleted") is True
        or row.get("deleted") is True
        or row.get("event") == "DELETE"
    ):
        return "deleted"
    return next((state for state in states if state in ("deleted", "archived", "paused", "expired")), "")


def _listing(facts: list[Fact]) -> Archive:
    files = {}
    for scope in sorted({fact.scope for fact in facts}):
        some = (
            in_scope(fact, "project") for fact in reversed(facts) if fact.scope == scope
        )  # a listing is newest first
        files[scope] = edited({}, add=(placed(fact, fact.status) for fact in some))
    return Archive(files, left_out=["documents, prose and quotes, which only `memskills export` has"])


def _own(row: Json) -> Fact:
    """A row of `list --json`, with every field as it was."""
    time, until = (str(row.get(key) or "") for key in ("time" if row.get("time") else "date", "until"))
    extras = row["extras"] if isinstance(row.get("extras"), dict) else {}
    fact = new_fact(_text_of(row), category=row["category"], time=time if is_time(time) else "")
    fact = replace(
        fact,
        id=row["id"] if _is_id(row.get("id")) else fact.id,
        status=row["status"] if row.get("status") in (SUPERSEDED, PENDING, FORGOTTEN) else ACTIVE,
        layer=USERS if row.get("scope") == "user" else OWN,
        tags=_words(row.get("tags")),
        origin="agent" if row.get("origin") == "agent" else "user",
        replaces=tuple(filter(_is_id, _words(row.get("replaces")))),
        until=until[:10] if is_time(until) else "",
    )
    return with_fields(fact, {key: redact(str(value)) for key, value in extras.items() if re.fullmatch(_FIELD, key)})


def _from_mem0(row: Json) -> Iterator[Fact]:
    text, time = _text_of(row), ""
    with suppress(MemskillsError):
        time = parse_time(row.get("updated_at") or row.get("created_at"))
    tags = _words(row.get("categories") or row.get("tags"))
    for part in re.findall(rf"(?s)\S.{{0,{MAX_FACT_CHARS - 1}}}(?=\s|$)|\S{{1,{MAX_FACT_CHARS}}}", redact(text)):
        fact = new_fact(part, time=time)
        yield replace(fact, tags=tags)


def _is_id(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"(?=[a-z]*\d)[a-z0-9]{6,12}", value) is not None


def _words(value: object) -> tuple[str, ...]:
    return tuple(filter(None, (redact(one_line(str(word))) for word in value))) if isinstance(value, list) else ()
