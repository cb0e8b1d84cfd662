"""The append-only record of what was said: JSON Lines in numbered segments, so that the oldest can be let go."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from memory_skills.errors import BusyError, MemskillsError
from memory_skills.lean import NamedTuple
from memory_skills.store.facts import is_time, now
from memory_skills.store.files import (
    MISSING,
    Json,
    append_rows,
    make_private_folder,
    read_json,
    read_rows,
    touch,
    write_atomically,
    write_json,
)
from memory_skills.store.layout import Layout
from memory_skills.store.lock import locked
from memory_skills.text.cleaning import clean, without_additions
from memory_skills.text.plain import digest, one_line
from memory_skills.text.secrets import redact

USER = "user"
AGENT = "assistant"
FAILED = "failed"  # a command that failed
FIXED = "fixed"  # a command that failed, and the form in which it then worked

SEGMENT_BYTES = 1_000_000
MAX_EVICTED_BYTES = 20_000_000
_CONTEXT_BYTES = 60_000
_AHEAD = "ahead"

Cursor = dict[str, int]  # how far each segment has been read


class Message(NamedTuple):
    session: str
    time: str
    role: str
    content: str
    name: str = ""
    clocked: bool = False  # the time is when we saw it, not one that came with it
    host: str = ""  # the agent that it was said to, if known
    model: str = ""  # "provider/model", where that agent can talk to several providers

    @property
    def key(self) -> str:
        """Equal for the same words in the same session, whenever they were seen."""
        return digest(self.session, self.role, self.name, " ".join(self.content.split()))

    @property
    def id(self) -> str:
        return digest(self.key, self.time)


def session_name(given: str) -> str:
    return redact(one_line(given[:200]))


def spoken(session: str, role: str, text: str, time: str = "", name: str = "") -> Message | None:
    """The message to record, or None when nothing is left of it."""
    content = without_additions(clean(text)) if role == USER else clean(text)
    session, name = session_name(session), redact(one_line(name[:80]))
    return Message(session, time or now(), role, content, name, clocked=not time) if content else None


def parse_time(value: object) -> str:
    """ISO 8601 to the second, with an offset. A time without one is UTC."""
    if value in (None, ""):
        return ""
    try:
        if isinstance(value, int | float):
            parsed = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            parsed = datetime.fromisoformat(str(value).strip().upper())
        if not 1900 < parsed.year < 9000:
            raise ValueError
    except (ValueError, OverflowError, OSError):
        raise MemskillsError(f'"time" is {value!r}; write it like 2026-03-02T09:14:00+00:00') from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).isoformat(timespec="seconds")


class Entry(NamedTuple):
    message: Message | None  # None for a line torn by a crash
    segment: str
    end: int

    @property
    def place(self) -> str:
        return f"{self.segment}:{self.end}"


class Journal:
    def __init__(self, layout: Layout) -> None:
        self._state = layout.state
        self.folder = layout.state / "journal"
        # Fingerprints of evicted messages, so that ingesting them again still adds nothing.
        self.evicted = layout.state / "evicted.jsonl"

    def locked(self, timeout: float) -> AbstractContextManager[None]:
        return locked(self._state / "journal.lock", timeout)

    def append(self, messages: Sequence[Message]) -> None:
        """The caller holds the journal's lock."""
        make_private_folder(self.folder)
        for start in range(0, len(messages), 500):
            append_rows(self._open_segment(), map(_line, messages[start : start + 500]))

    def append_at_once(self, message: Message) -> None:
        """For a hook, which cannot wait out a long ingest. It only keeps its segment from being evicted."""
        with ExitStack() as stack:
            with suppress(BusyError):
                stack.enter_context(self._segments_held(timeout=0.2))
            self.append([message])

    def sizes(self) -> Cursor:
        sizes = {}
        with suppress(*MISSING):
            for name in sorted(os.listdir(self.folder)):
                if name.endswith(".jsonl") and name[:-6].isdigit():
                    with suppress(FileNotFoundError):
                        sizes[name] = (self.folder / name).stat().st_size
        return sizes

    def read(self, cursor: Cursor) -> Iterator[Entry]:
        for segment, size in self.sizes().items():
            if size > cursor.get(segment, 0):
                for row, end in read_rows(self.folder / segment, cursor.get(segment, 0)):
                    yield Entry(_message(row), segment, end)

    def queued(self) -> Iterator[Entry]:
        """What the summarizer has not seen."""
        ahead = self._ahead()
        return (entry for entry in self.read(self._summarized()) if entry.place not in ahead)

    def just_summarized(self) -> list[Message]:
        """The last messages before the queue, which its first ones may refer to."""
        cursor = self._summarized()
        segment = max(cursor, default="none")
        rows = read_rows(self.folder / segment, max(cursor.get(segment, 0) - _CONTEXT_BYTES, 0))
        earlier = takewhile(lambda pair: pair[1] <= cursor[segment], rows)
        messages, ahead = [_message(row) for row, _ in earlier], self._ahead()
        messages += [entry.message for entry in self.read(cursor) if entry.place in ahead] if ahead else []
        return list(filter(None, messages))

    def has_queue(self) -> bool:
        return next(self.queued(), None) is not None

    def mark_summarized(self, entries: Iterable[Entry]) -> None:
        """The cursor stops at a turn that still waits for its engine. What is done beyond it is listed."""
        cursor, sizes, ahead = self._summarized(), self.sizes(), self._ahead() | {entry.place for entry in entries}
        for entry in takewhile(lambda entry: entry.place in ahead, self.read(dict(cursor))):
            cursor[entry.segment] = entry.end
            ahead.remove(entry.place)
        marks: Json = {name: end for name, end in cursor.items() if name in sizes}
        write_json(self._state / "summarized.json", marks | ({_AHEAD: sorted(ahead)} if ahead else {}))

    def evict(self, max_bytes: float) -> None:
        """Drop the oldest segments until the rest fit. A queued message is never dropped."""
        if sum(self.sizes().values()) <= max_bytes:
            return
        with self.locked(timeout=60):
            sizes, cursor = self.sizes(), self._summarized()
            total = sum(sizes.values())
            for segment, size in sizes.items():
                if total <= max_bytes or not self._drop(segment, cursor.get(segment, 0)):
                    break
                total -= size
            self._trim_evicted()

    def _drop(self, segment: str, summarized: int) -> bool:
        path = self.folder / segment
        with self._segments_held(timeout=60):
            if next(read_rows(path, summarized), None):
                return False
            if segment == max(self.sizes()):
                if not path.stat().st_size:
                    return False
                # Its number must not come back: cursors would take the new file for the old.
                touch(self._segment_after(segment))
        # Hooks have moved on to a later segment, so the slow part does not hold them up.
        messages = [_message(row) for row, _ in read_rows(path)]
        append_rows(self.evicted, [_fingerprint(message) for message in messages if message])
        path.unlink()
        return True

    def _trim_evicted(self) -> None:
        if self.evicted.exists() and self.evicted.stat().st_size > MAX_EVICTED_BYTES:
            write_atomically(self.evicted, self.evicted.read_bytes()[-MAX_EVICTED_BYTES // 2 :].partition(b"\n")[2])

    def scrub(self, cleaned: Callable[[Message], str]) -> None:
        """Replace messages' text with something shorter, in place, so that every cursor stays right."""
        with self.locked(timeout=60):
            if self.sizes():
                append_rows(self.folder / max(self.sizes()), [{}])  # ends a torn last line, which is then blanked
            for segment in self.sizes():
                start = 0
                for row, end in list(read_rows(self.folder / segment)):
                    message = _message(row)
                    if message is None:
                        self._overwrite(segment, start, end, {})
                    elif (content := cleaned(message)) != message.content:
                        append_rows(self.evicted, [_fingerprint(message)])
                        self._overwrite(segment, start, end, _line(message._replace(content=content)))
                    start = end

    def _overwrite(self, segment: str, start: int, end: int, row: Json) -> None:
        data, room = json.dumps(row, ensure_ascii=False).encode(), end - start - 1
        with (self.folder / segment).open("r+b") as file:
            file.seek(start)
            file.write((data if len(data) <= room else b"").ljust(room))

    def _segments_held(self, timeout: float) -> AbstractContextManager[None]:
        return locked(self._state / "segments.lock", timeout)

    def _summarized(self) -> Cursor:
        return {name: end for name, end in read_json(self._state / "summarized.json").items() if name != _AHEAD}

    def _ahead(self) -> set[str]:
        return set(read_json(self._state / "summarized.json").get(_AHEAD, []))

    def _open_segment(self) -> Path:
        sizes, cursor = self.sizes(), self._summarized()
        last = max([*sizes, *cursor], default="000000.jsonl")
        # In a segment that someone deleted or emptied, new lines would lie behind the cursor and never be read.
        has_room = cursor.get(last, 0) <= sizes.get(last, -1) < SEGMENT_BYTES
        return self.folder / last if has_room else self._segment_after(last)

    def _segment_after(self, segment: str) -> Path:
        return self.folder / f"{int(segment[:-6]) + 1:06}.jsonl"


def _fingerprint(message: Message) -> Json:
    return {"key": message.key, "time": message.time, "clocked": message.clocked}


def _line(message: Message) -> Json:
    return {key: value for key, value in message._asdict().items() if value}


def _message(row: dict[str, str]) -> Message | None:
    fields = [row.get(name, "") for name in Message._fields[:5]]
    if not all(isinstance(field, str) for field in fields) or not row.get("content") or not is_time(fields[1]):
        return None
    return Message._make([*fields, bool(row.get("clocked")), str(row.get("host", "")), str(row.get("model", ""))])
