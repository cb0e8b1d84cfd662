"""Adding messages to the journal: those that are new, and that may be kept."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from memory_skills.capture import pause
from memory_skills.capture.given import Given, as_messages
from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.capture.purged import without_purged
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.store.files import read_json, write_json
from memory_skills.store.journal import AGENT, USER, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.store.store import LOCK_SECONDS, Store

Sighting = tuple[str, bool]  # time, and whether that time came from our own clock


@dataclass(frozen=True)
class Recorded:
    added: int
    repeated: int  # already in the journal
    problems: list[str]


def record(store: Store, given: Sequence[Message | Given], problems: list[str], *, are_new: bool = False) -> Recorded:
    """Messages that the journal has are left out, unless the caller knows that they `are_new`."""
    layout = store.layout
    if pause.is_paused(layout):
        store.warnings.append(pause.PAUSED)
        return Recorded(0, 0, problems)
    store.commit_hand_edits()
    messages = without_purged(layout, pause.outside_pauses(layout, as_messages(layout, given)))
    guidance = read_guidance(layout)
    store.warnings += guidance.problems
    messages = _allowed(layout, guidance, messages) if guidance.forbidden else messages
    journal = Journal(layout)
    with journal.locked(LOCK_SECONDS):
        layout.check_format()  # it may have been erased while this waited
        fresh = messages if are_new else unrecorded(layout, messages)
        journal.append(fresh)
    refresh_index(layout)
    return Recorded(len(fresh), len(messages) - len(fresh), problems)


def _allowed(layout: Layout, guidance: Guidance, messages: list[Message]) -> list[Message]:
    """A forbidden question and its answer may come in two calls, so the session's file notes the question."""
    openings = {message.session: message.key[:4] for message in reversed(messages)}
    # It is no answer if the same conversation is only given again from its start.
    asked = {name: _asked_in(layout, name) not in ("", opening) for name, opening in openings.items()}
    allowed = []
    for message in messages:
        is_answer = message.role == USER and asked[message.session]
        asked[message.session] = message.role == AGENT and guidance.is_asked_for(message.content)
        if kept := guidance.allowed(message.content, is_answer=is_answer):
            allowed.append(message._replace(content=kept))
    for name, opening in openings.items():
        if (mark := opening if asked[name] else "") != _asked_in(layout, name):
            path = layout.session_file(name)
            write_json(path, read_json(path) | {"asked_in": mark}, durable=False)
    return allowed


def _asked_in(layout: Layout, session: str) -> str:
    """A mark of the call that ended on a forbidden question."""
    return str(read_json(layout.session_file(session)).get("asked_in", ""))


def unrecorded(layout: Layout, messages: list[Message]) -> list[Message]:
    return with_index(layout, lambda index: unseen(messages, index.sightings))


def unseen(messages: Iterable[Message], sightings: Callable[[str], list[Sighting]]) -> list[Message]:
    """A message that a hook saw has another time in the transcript, so there the words alone must match.

    Each sighting accounts for one message: someone who says A, B and A again has said A twice.
    """
    fresh: list[Message] = []
    unmatched: dict[str, list[Sighting]] = {}
    handled: set[str] = set()
    for message in messages:
        key = message.key
        if not message.clocked:
            if message.id in handled:
                continue
            handled.add(message.id)
        if key not in unmatched:
            unmatched[key] = sightings(key)
        earlier = unmatched[key]
        exact = [seen for seen in earlier if seen[0] == message.time]
        if matches := exact or [seen for seen in earlier if seen[1] or message.clocked]:
            earlier.remove(matches[0])
        else:
            fresh.append(message)
    return fresh
