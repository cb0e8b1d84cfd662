"""A forked session starts with its parent's context, and so with all that the parent was sent."""

import time

from memory_skills.hosts import Event
from memory_skills.store.files import read_json
from memory_skills.store.layout import Layout

_CLOSE_SECONDS = 3


def sent_to_parent(layout: Layout, event: Event) -> list[str]:
    """Codex names the parent. Claude Code only says how long ago it last replied."""
    if event.parent:
        return list(read_json(layout.session_file(event.parent)).get("sent", []))
    if event.since_reply is None:
        return []
    moment = time.time() - event.since_reply
    paths = (path for path in layout.state.glob("sessions/*.json") if path.stat().st_mtime > moment - _CLOSE_SECONDS)
    states = [state for state in map(read_json, paths) if abs(state.get("replied", 0) - moment) < _CLOSE_SECONDS]
    # Where it may be one of several, only what all of them have.
    return sorted(set.intersection(*(set(state["sent"]) for state in states))) if states else []
