"""Telling an event from its echo: a hook that is installed twice gets each event twice, often at the same moment."""

import time

from memory_skills.errors import BusyError
from memory_skills.hosts import COMMAND_FAILED, COMMAND_WORKED, Event
from memory_skills.store.files import make_private_folder, read_json, write_json
from memory_skills.store.layout import Layout
from memory_skills.store.lock import locked
from memory_skills.text.plain import digest

_ECHO_SECONDS = 10
_RECENT = 16


def is_echo(layout: Layout, event: Event) -> bool:
    """True for all but the first of the hooks that ask about one event."""
    path, seal = (
        layout.state / "sessions" / f"{digest(event.session)}.last",
        digest(event.kind, event.text, event.mark, str(event.keeps_context)),
    )
    try:
        make_private_folder(path.parent)
        with locked(layout.state / "events.lock", timeout=0.5):
            last = read_json(path)
            seals = last.get("seals", []) if abs(time.time() - last.get("time", 0)) < _ECHO_SECONDS else []
            if seal in seals:
                return True
            # Without a mark, the same words after another event are a new event.
            kept = seals[-_RECENT:] if event.mark.strip() or event.kind in (COMMAND_FAILED, COMMAND_WORKED) else []
            write_json(path, {"time": time.time(), "seals": [*kept, seal]}, durable=False)
    except (OSError, BusyError):
        pass  # better twice than never
    return False
