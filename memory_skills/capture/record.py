"""Adding messages to the journal: those that are new, and that may be kept."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from memory_skills.capture import pause
from memory_skills.capture.given import Given, as_messages, read_object
from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.capture.purged import without_purged
from memory_skills.capture.repeats import unseen
from memory_skills.errors import MemskillsError
from memory_skills.recall.indexing import refresh_index, with_index
from memory_skills.store.journal import AGENT, USER, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.store.store import LOCK_SECONDS, Store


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
