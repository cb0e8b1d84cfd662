"""The markdown bullet that holds a fact: its text, its dates, and a comment with its id, tags and fields."""

import re
from collections.abc import Mapping

from memory_skills.lean import Any, replace
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    NOTED,
    PENDING,
    SUPERSEDED,
    Fact,
    Note,
    Question,
    Tombstone,
    is_time,
    new_id,
)
from memory_skills.store.filenames import (
    CATEGORIES,
    FORGOTTEN_FILE,
    PENDING_FILE,
    SCRATCH_FILE,
    holds_superseded,
    layer_of,
    unprefixed,
)
from memory_skills.text.plain import one_line

# The fields of the comment, each with the attribute that holds it. One that a fact's kind lacks is kept as unknown.
SHARED_FIELDS = {"speaker": "speaker", "pin": "is_pinned", "always": "is_always", "ends": "ends", "doubts": "doubts"}
FIELDS = SHARED_FIELDS | {
    # Of any fact, but never sent to the team.
    "unsure": "is_unsure",
    "share": "share",
    "over": "over",
    "scope": "wanted_scope",
    "note": "imported_from",
    "seen": "seen_by",
    "aside": "aside",
    # Of the other kinds.
    "retracts": "is_retraction",
    "asked": "is_asked",
    "tentative": "is_tentative",
    "command": "is_command",
    **{name: name for name in "session turn host model worded about quote cited cited_from".split()},
    **{name: name for name in "gone why was forgets offer source heading".split()},
}

_STATUS_OF_FILE = {PENDING_FILE: PENDING, FORGOTTEN_FILE: FORGOTTEN, SCRATCH_FILE: NOTED}

KIND_OF_STATUS: dict[str, type[Fact]] = {NOTED: Note, FORGOTTEN: Tombstone}

MARKER = r"(?:[-*+•]|\d{1,9}[.)])[ \t\xa0]"
_COMMENT = r"<!-- ?(?=[a-z]*\d)([a-z0-9]{6,12})(?![^\s;])([^<>]*?) ?-->"
_ASIDE = r"(?:<!--(?:(?!<!--|-->).)*--> ?)+$"  # a person's own comments, at the end of the line
_DATES = r"\((\d{4}-\d\d-\d\d)?(?:(?:, )?superseded (\d{4}-\d\d-\d\d))?\)"


def fields_of(fact: Fact, wanted: Mapping[str, str] = FIELDS) -> dict[str, str]:
    """Those that are set, as they are written."""
    values = {key: value for key, name in wanted.items() if (value := getattr(fact, name, ""))}
    return {key: "yes" if v is True else ",".join(v) if isinstance(v, tuple) else v for key, v in values.items()}


def with_fields(fact: Fact, fields: Mapping[str, str]) -> Fact:
    """As the kind that its status and these fields call for."""
    is_question = fact.status == PENDING and (fields.get("forgets") or fields.get("offer"))
    kind = Question if is_question else KIND_OF_STATUS.get(fact.status, Fact)
    values: dict[str, Any] = {}
    for key, text in fields.items():
        if (name := FIELDS.get(key, "")) in kind.__match_args__:
            values[name] = bool(text) if name.startswith("is_") else _ids(text) if name == "doubts" else text
        elif text:
            values["unknown_fields"] = (*values.get("unknown_fields", ()), (key, text))
    fact = fact if kind is Fact else kind.of(fact)
    return replace(fact, **values) if values else fact


def format_bullet(fact: Fact) -> str:
    category = "" if fact.status in (ACTIVE, SUPERSEDED) else fact.category  # the others' files do not tell it
    return _formatted(fact, {"category": category} | dict(fact.unknown_fields) | fields_of(fact))


def format_shared_bullet(fact: Fact, *, names_category: bool) -> str:
    return _formatted(fact, fields_of(fact, SHARED_FIELDS) | {"category": fact.category * names_category})


def _formatted(fact: Fact, fields: dict[str, str]) -> str:
    fields = {
        "at": fact.time[11:].removesuffix("+00:00"),
        "by": "" if fact.origin == "user" else fact.origin,
        "replaces": ",".join(fact.replaces),
    } | fields
    aside = fields.pop("aside") if re.fullmatch(_ASIDE, fields.get("aside", "")) else ""
    head = " ".join(filter(None, [fact.id, ", ".join(_escape(tag, ",=") for tag in fact.tags)]))
    comment = "; ".join([head, *(f"{key}={_escape(value)}" for key, value in fields.items() if value)])
    dates = ", ".join(filter(None, [fact.date, fact.until and f"superseded {fact.until}"]))
    text = re.sub(r"<(\\*)!--", r"<\\\1!--", fact.text)
    return " ".join([f"- {text}", *filter(None, [dates and f"({dates})", f"<!-- {comment} -->", aside])])


def parse_bullet(bullet: str, file: str) -> Fact:
    text = one_line(re.sub(r"^[ \t]*" + MARKER, "", bullet))
    identifier = comment = typed_after = ""
    if found := re.search(_COMMENT, text):
        identifier, comment = found.groups()
        text, typed_after = text[: found.start()].rstrip(), text[found.end() :].lstrip()
    text, aside = _without_aside(text)
    text, date, until = _without_dates(text)
    # A preview hides the comment, so people go on typing behind it.
    text, last_aside = _without_aside(f"{text} {typed_after}".strip())
    text = re.sub(r"<\\(\\*)!--", r"<\1!--", text) if "!--" in text else text
    tags, *pairs = comment.split(";")
    fields = {key.strip(): _unescape(value) for key, _, value in (pair.partition("=") for pair in pairs)}
    category = fields.pop("category", unprefixed(file).split("/")[0].removeprefix("memory-"))
    clock = fields.pop("at", "")
    fields |= {"aside": f"{aside} {last_aside}".strip()} if aside or last_aside else {}
    time = f"{date}T{clock}{'' if clock[8:] else '+00:00'}"
    fact = Fact(
        id=identifier or new_id(text),
        text=text,
        category=category if category in CATEGORIES else "knowledge",
        status=SUPERSEDED if holds_superseded(file) else _STATUS_OF_FILE.get(unprefixed(file), ACTIVE),
        time=time if clock and is_time(time) else date,
        tags=tuple(_unescape(tag.strip()) for tag in tags.split(",") if tag.strip()),
        origin=fields.pop("by", "user"),
        replaces=_ids(fields.pop("replaces", "")),
        until=until,
        layer=layer_of(file),
        file=file,
        bullet=bullet,
    )
    return with_fields(fact, fields)


def _ids(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, listed.split(",")))


def _without_aside(text: str) -> tuple[str, str]:
    found = re.compile(_ASIDE).search(text, max(len(text) - 1000, 1)) if text.endswith("-->") else None
    return (text[: found.start()].rstrip(), found[0]) if found else (text, "")


def _without_dates(text: str) -> tuple[str, str, str]:
    """What only looks like a date, such as 2026-13-45, stays part of the text."""
    found = re.search(f" {_DATES}$", text)
    if found and any(found.groups()) and all(is_time(day) for day in found.groups() if day):
        return text[: found.start()], found[1] or "", found[2] or ""
    return text, "", ""


def _escape(value: str, also: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in "%;<>" + also else char for char in one_line(value))


def _unescape(value: str) -> str:
    if "%" not in value:
        return value
    # An escape must not bring back a control character.
    return one_line(re.sub("%([0-9A-F]{2})", lambda found: chr(int(found[1], 16)), value))
