"""When each fact last bore on a prompt, so that the brief keeps an old fact that is still in use."""

from contextlib import suppress
from datetime import date

from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout

_USED = "used.json"
_KEPT = 200


def last_used(layout: Layout) -> dict[str, str]:
    """A day for each id, the latest last."""
    return read_json(layout.state / _USED)


def note_used(layout: Layout, ids: list[str], today: date) -> None:
    used, day = last_used(layout) if ids else {}, today.isoformat()
    if fresh := {key: day for key in ids if used.get(key) != day}:
        older = [pair for pair in used.items() if pair[0] not in fresh]
        with suppress(OSError):
            write_json(layout.state / _USED, dict([*older, *fresh.items()][-_KEPT:]), durable=False)
