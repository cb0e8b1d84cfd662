"""Spells in which nothing is recorded. They are kept, so that a transcript ingested later leaves them out too."""

import time

from memory_skills.capture.messages import Message
from memory_skills.store.facts import moment_of
from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout

PAUSED = "memskills is paused, so nothing was recorded. Run `memskills resume`."


def is_paused(layout: Layout) -> bool:
    return "since" in read_json(layout.state / "pauses.json")


def pause(layout: Layout) -> None:
    path = layout.state / "pauses.json"
    write_json(path, {"since": time.time()} | read_json(path))


def resume(layout: Layout) -> None:
    path = layout.state / "pauses.json"
    saved = read_json(path)
    if "since" in saved:
        write_json(path, {"spells": [*saved.get("spells", []), [saved["since"], time.time()]]})


def outside_pauses(layout: Layout, messages: list[Message]) -> list[Message]:
    spells = read_json(layout.state / "pauses.json").get("spells", [])
    # Times are whole seconds, so a message of the second in which a pause began may be inside it.
    return [
        m for m in messages if m.clocked or not any(int(start) <= moment_of(m.time) <= end for start, end in spells)
    ]
