"""A fact, and the markdown bullet that holds it."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from memory_skills.lean import NamedTuple
from memory_skills.store.filenames import (
    CATEGORIES,
    FORGOTTEN_FILE,
    OF_USER,
    PENDING_FILE,
    SCRATCH_FILE,
    holds_superseded,
    unprefixed,
)
from memory_skills.text.plain import digest, one_line

MAX_FACT_CHARS = 4000
MAX_TAGS = 20
MAX_TAG_CHARS = 60

ACTIVE = "active"
SUPERSEDED = "superseded"
PENDING = "pending"
NOTED = "noted"  # still in scratch
FORGOTTEN = "forgotten"

# Why a fact is in the list of forgotten ones, where it was not simply asked for.
BY_HAND, UNDONE, REJECTED, PURGED = "hand", "undone", "rejected", "purged"

NO_WORDS = "…"  # the text of a line that only hides its id

_STATUS_OF_FILE = {PENDING_FILE: PENDING, FORGOTTEN_FILE: FORGOTTEN, SCRATCH_FILE: NOTED}

MARKER = r"(?:[-*+•]|\d{1,9}[.)])[ \t\xa0]"
_COMMENT = r"<!-- ?(?=[a-z]*\d)([a-z0-9]{6,12})(?![^\s;])([^<>]*?) ?-->"
_ASIDE = r"(?:<!--(?:(?!<!--|-->).)*--> ?)+$"  # a person's own comments, at the end of the line
_DATES = r"\((\d{4}-\d\d-\d\d)?(?:(?:, )?superseded (\d{4}-\d\d-\d\d))?\)"


class Fact(NamedTuple):
    id: str
    text: str
    category: str
    status: str = ACTIVE
    time: str = ""  # when it was said, ISO 8601; empty for a bullet typed without a date
    tags: tuple[str, ...] = ()
    origin: str = "user"
    replaces: tuple[str, ...] = ()
    until: str = ""  # the day on which it was superseded
    extras: tuple[tuple[str, str], ...] = ()  # other fields of the comment, which travel with the fact
    file: str = ""
    bullet: str = ""  # exactly as it stands in the file

    @property
    def date(self) -> str:
        return self.time[:10]

    @property
    def moment(self) -> float:
        return moment_of(self.time)

    @property
    def doubts(self) -> list[str]:
        """Ids of earlier facts that it may correct, but not surely enough to replace them."""
        return self.extra("doubts").split(",") if self.extra("doubts") else []

    @property
    def scope(self) -> str:
        return "user" if self.file.startswith(OF_USER) else "project"

    @property
    def is_pinned(self) -> bool:
        return bool(self.extra("pin"))

    def with_extra(self, key: str, value: str) -> "Fact":
        """An empty value takes the field out."""
        return self._replace(extras=tuple(pair for pair in (dict(self.extras) | {key: value}).items() if pair[1]))

    def extra(self, key: str) -> str:
        return dict(self.extras).get(key, "") if self.extras else ""


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def moment_of(time: str) -> float:
    """Seconds since 1970; 0 when the time is unknown, so that anything dated is newer."""
    try:
        parsed = datetime.fromisoformat(time)
    except ValueError:
        return 0.0
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def is_time(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True


def ancestors(fact: Fact, replaced: Mapping[str, tuple[str, ...]]) -> list[str]:
    """The ids of what it replaced, of what those replaced, and so on. `replaced` has each fact's, by its id."""
    found = list(fact.replaces)
    for fact_id in found:  # which grows as it is walked
        found += [older for older in replaced.get(fact_id, ()) if older not in found]
    return found


def new_id(*parts: str) -> str:
    """The same parts give the same id. It ends in a digit, which tells it from a word in someone's comment."""
    number = int(digest(*parts), 16)
    letters = "".join("abcdefghijkmnpqrstuvwxyz23456789"[number >> shift & 31] for shift in range(0, 35, 5))
    return f"{letters}{(number >> 35) % 10}"


def format_bullet(fact: Fact) -> str:
    fields = {
        "at": fact.time[11:].removesuffix("+00:00"),
        "by": "" if fact.origin == "user" else fact.origin,
        "replaces": ",".join(fact.replaces),
        "category": "" if fact.status in (ACTIVE, SUPERSEDED) else fact.category,
        **dict(fact.extras),
    }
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
    return Fact(
        id=identifier or new_id(text),
        text=text,
        category=category if category in CATEGORIES else "knowledge",
        status=SUPERSEDED if holds_superseded(file) else _STATUS_OF_FILE.get(unprefixed(file), ACTIVE),
        time=time if clock and is_time(time) else date,
        tags=tuple(_unescape(tag.strip()) for tag in tags.split(",") if tag.strip()),
        origin=fields.pop("by", "user"),
        replaces=tuple(filter(None, fields.pop("replaces", "").split(","))),
        until=until,
        extras=tuple(fields.items()),
        file=file,
        bullet=bullet,
    )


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
