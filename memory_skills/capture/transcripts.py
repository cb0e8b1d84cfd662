"""Reading past turns: a host's transcripts, or JSON Lines of messages."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from memory_skills.capture.events import replay
from memory_skills.capture.given import Given, read_object
from memory_skills.capture.record import unrecorded
from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, Transcript, host_named
from memory_skills.store.files import Json, decode
from memory_skills.store.git import project_git
from memory_skills.store.journal import Message
from memory_skills.store.layout import Layout
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS

MAX_FILE_BYTES = 500_000_000
MAX_DEPTH = 200
TOO_LARGE = f"a file is at most {MAX_FILE_BYTES // 10**6} MB; split it"
_TOO_DEEP = f"JSON is nested at most {MAX_DEPTH} levels deep"
# Joined files leave byte order marks between values, and Windows may end one with Ctrl-Z.
_VALUE = re.compile(r"[^\s,\ufeff\x1a]")
_DECODER = json.JSONDecoder(strict=False)


@dataclass
class Reading:
    messages: list[Message | Given] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # "file:line: cause", for each line that was left out
    warnings: list[str] = field(default_factory=list)


def read_turns(data: bytes, name: str) -> Reading:
    if len(data) > MAX_FILE_BYTES:
        return Reading(problems=[f"{name}: {TOO_LARGE}"])
    reading = Reading()
    rows = list(_rows(decode(data), name, reading.problems))
    objects: list[Json] = [row for _, row in rows if isinstance(row, dict)]
    for host_name in HOSTS:
        host = host_named(host_name)
        if host.is_transcript(objects):
            events = (
                e if e.session else e._replace(session=PurePath(name).stem) for e in host.read_transcript(objects)
            )
            messages = list(replay(events, host_name))
            reading.messages += messages
            if not reading.messages:
                reading.warnings.append(f"{name}: read as a {host.TITLE} transcript, in which the user says nothing.")
            if cut := sum(len(message.content) > MAX_MESSAGE_CHARS for message in messages):
                reading.warnings.append(
                    f"{name}: only the first {MAX_MESSAGE_CHARS:,} characters of {cut} long messages are recorded."
                )
            return reading
    for place, row in rows:
        try:
            if message := read_object(row):
                reading.messages.append(message)
        except MemskillsError as error:
            reading.problems.append(f"{name}:{place}: {error}")
    return reading


def _rows(text: str, name: str, problems: list[str]) -> Iterator[tuple[str, object]]:
    """Each value with its line. One that is spread over lines, or that shares a line, is read too."""
    text = text if "\n" in text else text.replace("\r", "\n")
    position = counted = 0
    number = 1
    while start := _VALUE.search(text, position):
        number, counted = number + text.count("\n", counted, start.start()), start.start()
        try:
            value, position = _value_at(text, start.start(), may_span_lines=not problems)
        except MemskillsError as error:
            problems.append(f"{name}:{number}: {error}")
            position = _line_end(text, start.start())
        else:
            for item, row in enumerate(_messages_in(value), 1):
                yield (str(number) if row is value else f"{number}: message {item}"), row


def _value_at(text: str, start: int, *, may_span_lines: bool) -> tuple[object, int]:
    """A JSON error costs time for all the text before it, so after the first one values stay within their line."""
    try:
        if may_span_lines:
            value, end = _DECODER.raw_decode(text, start)
        else:
            end = _line_end(text, start)
            value = _DECODER.decode(text[start:end].rstrip().removesuffix(","))
    except RecursionError:
        raise MemskillsError(_TOO_DEEP) from None
    except ValueError as error:
        raise MemskillsError(f"not valid JSON ({getattr(error, 'msg', 'a number is too long')})") from None
    if _is_too_deep(value):
        raise MemskillsError(_TOO_DEEP)
    return value, end


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not nested:
            return False
        level = [item for items in nested for item in items]
    return True


def _messages_in(value: object) -> list[object]:
    """An array, or a chat request with its "messages", stands for what is in it."""
    if isinstance(value, dict) and value.keys().isdisjoint(("role", "type", "info")):
        value = value["messages"] if isinstance(value.get("messages"), list) else value
    return value if isinstance(value, list) else [value]


@dataclass
class Past:
    sessions: Counter[str] = field(default_factory=Counter)  # by host
    messages: list[Message] = field(default_factory=list)  # all of those sessions'
    fresh: list[Message] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_past(layout: Layout) -> Past:
    past = Past()
    for host, transcript in past_sessions(layout, past.problems):
        try:
            reading = read_turns(transcript.read(), transcript.name)
        except (MemskillsError, OSError, ValueError) as error:
            past.problems.append(f"{transcript.name}: {error}")
            continue
        past.problems += reading.problems
        messages = [message for message in reading.messages if isinstance(message, Message)]
        if fresh := unrecorded(layout, messages):
            past.sessions[host] += 1
            past.messages += messages
            past.fresh += fresh
    return past


def past_sessions(layout: Layout, problems: list[str]) -> Iterator[tuple[str, Transcript]]:
    """Each with its host's title. One host's unreadable records do not hide another's."""
    listed = project_git(layout.root, "worktree", "list", "--porcelain").splitlines() if layout.git_dir else []
    worktrees = [Path(line.removeprefix("worktree ")).resolve() for line in listed if line.startswith("worktree ")]
    projects = list(dict.fromkeys([layout.root, *(worktrees if layout.root in worktrees else [])]))
    for host in map(host_named, HOSTS):
        try:
            yield from ((host.TITLE, transcript) for transcript in host.transcripts(projects))
        except (MemskillsError, OSError, ValueError) as error:
            problems.append(f"{host.TITLE}: {error}")
