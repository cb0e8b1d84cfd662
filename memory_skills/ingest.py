"""Reading a file of past turns: a host's transcript, or JSON Lines of messages."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from memory_skills.capture.messages import MAX_MESSAGE_CHARS, Message
from memory_skills.capture.objects import ObjectReader
from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, host_named
from memory_skills.store.files import Json, decode

MAX_FILE_BYTES = 500_000_000


@dataclass
class Reading:
    messages: list[Message] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # "file:line: cause", for each line that was left out
    warnings: list[str] = field(default_factory=list)


def read_turns(data: bytes, name: str) -> Reading:
    if len(data) > MAX_FILE_BYTES:
        return Reading(problems=[f"{name}: a file is at most {MAX_FILE_BYTES // 10**6} MB; split it"])
    reading = Reading()
    rows = list(_rows(decode(data), name, reading.problems))
    objects: list[Json] = [row for _, row in rows if isinstance(row, dict)]
    for host in map(host_named, HOSTS):
        if host.is_transcript(objects):
            reading.messages = list(host.read_transcript(objects))
            if cut := sum(len(message.content) > MAX_MESSAGE_CHARS for message in reading.messages):
                reading.warnings.append(
                    f"{name}: only the first {MAX_MESSAGE_CHARS:,} characters of {cut} long messages are recorded."
                )
            return reading
    reader = ObjectReader()
    for number, row in rows:
        try:
            if message := reader.read(row):
                reading.messages.append(message)
        except MemskillsError as error:
            reading.problems.append(f"{name}:{number}: {error}")
    return reading


def _rows(text: str, name: str, problems: list[str]) -> Iterator[tuple[int, object]]:
    if text.lstrip().startswith("["):
        try:
            yield from enumerate(json.loads(text), 1)
            return
        except (ValueError, RecursionError):
            pass  # not one JSON array, so it is read a line at a time
    # Not splitlines(), which also splits at characters that JSON strings may hold.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        if line := line.strip().removeprefix("\ufeff"):
            try:
                yield number, json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                problems.append(
                    f"{name}:{number}: not valid JSON ({getattr(error, 'msg', 'past the limit of about 900 levels of nesting, or 4,300 digits in a number')})"
                )
