"""Adding messages to the journal: those that are new, and that may be kept."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from memory_skills.capture import pause
from memory_skills.capture.given import Given, as_messages, read_object
from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.capture.purged import without_purged
from memory_skills.errors import MemskillsError
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.store.journal import AGENT, USER, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.store.store import LOCK_SECONDS, Store

Sighting = tuple[str, bool]  # time, and whether that time came from our own clock


@dataclass(frozen=True)
class Recorded:
    added: int
    repeated: int  # already in the journal
    problems: list[str]


def read_messages(rows: Iterable[Mapping[str, object]]) -> list[Given]:
    """One malformed message is an error."""
    messages = []
    for number, row in enumerate(rows, 1):
        try:
            messages.append(read_object(row))
        except MemskillsError as error:
            raise MemskillsError(f"Message {number}: {error}. Nothing was recorded.") from None
    return [message for message in messages if message]


def record(store: Store, given: Sequence[Message | Given], problems: list[str]) -> Recorded:
    layout = store.layout
    if pause.is_paused(layout):
        store.warnings.append(pause.PAUSED)
        return Recorded(0, 0, problems)
    store.commit_hand_edits()
    messages = without_purged(layout, pause.outside_pauses(layout, as_messages(layout, given)))
    guidance = read_guidance(layout)
    store.warnings += guidance.problems
    messages = list(_allowed(guidance, messages))
    journal = Journal(layout)
    with journal.locked(LOCK_SECONDS):
        fresh = unrecorded(layout, messages)
        journal.append(fresh)
    refresh_index(layout)
    return Recorded(len(fresh), len(messages) - len(fresh), problems)


def _allowed(guidance: Guidance, messages: list[Message]) -> Iterator[Message]:
    asked: dict[str, bool] = {}  # by session
    for message in messages:
        is_answer = message.role == USER and asked.get(message.session, False)
        asked[message.session] = message.role == AGENT and guidance.is_asked_for(message.content)
        if kept := guidance.allowed(message.content, is_answer=is_answer):
            yield message._replace(content=kept)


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
