"""Spells in which nothing is recorded. They are kept, so that a transcript ingested later leaves them out too."""

import time

from memory_skills.store.facts import moment_of
from memory_skills.store.files import read_json, write_json
from memory_skills.store.journal import USER, Message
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
    """The reply to a prompt from a pause is left out too, even if it came after `resume`."""
    spells = read_json(layout.state / "pauses.json").get("spells", [])
    kept, unheard = [], {}
    for message in messages:
        # Times are whole seconds, so a message of the second in which a pause began may be inside it.
        is_inside = not message.clocked and any(int(start) <= moment_of(message.time) <= end for start, end in spells)
        if message.role == USER:
            unheard[message.session] = is_inside
        if not is_inside and not unheard.get(message.session):
            kept.append(message)
    return kept
