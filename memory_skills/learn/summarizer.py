"""Layer 1: queued turns become notes in scratch.md."""

import textwrap
import time
from collections.abc import Iterator

from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.lean import replace
from memory_skills.learn.engine import Engine, Progress, Turn
from memory_skills.learn.engine_choice import Engines
from memory_skills.learn.known import with_known
from memory_skills.learn.notes import Draft, as_note
from memory_skills.recall.recaps import Sitting, mark_recaps_due
from memory_skills.store.change import Change
from memory_skills.store.facts import MAX_FACT_CHARS, NOTED, Note
from memory_skills.store.journal import AGENT, FIXED, USER, Entry, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.store.store import Store
from memory_skills.text.secrets import MASK
from memory_skills.text.words import terms

_SAVE_SECONDS = 2  # how much offline work a kill may cost; a write for each short session would take longer

Said = dict[tuple[str, str], Message]  # the last message of each session and role


def summarize(store: Store, engines: Engines, progress: Progress) -> None:
    """Notes are in scratch before their turns leave the queue, so a failure loses nothing."""
    entries: list[Entry] = []
    notes: list[Note] = []
    saved = time.monotonic()
    for engine, batch, noted in summaries(store.layout, engines, progress):
        entries, notes = entries + batch, notes + noted
        if engine is not engines.offline or time.monotonic() > saved + _SAVE_SECONDS:
            _save(store, entries, notes)
            entries, notes, saved = [], [], time.monotonic()
    if entries:
        _save(store, entries, notes)


def _save(store: Store, entries: list[Entry], notes: list[Note]) -> None:
    if notes:
        change = Change()
        for note in notes:
            change.put(note, NOTED)
        with store.writing():
            store.apply(change)
    mark_recaps_due(store.layout, [_sitting(entry.message) for entry in entries if entry.message])
    Journal(store.layout).mark_summarized(entries)


def summaries(layout: Layout, engines: Engines, progress: Progress) -> Iterator[tuple[Engine, list[Entry], list[Note]]]:
    """A session whose engine fails stays queued, and the others go on."""
    journal, guidance = Journal(layout), read_guidance(layout)
    queue, done = list(journal.queued()), 0
    said = {(message.session, message.role): message for message in journal.just_summarized()} if queue else {}
    sittings: dict[Sitting, list[Entry]] = {}
    for entry in queue:
        sittings.setdefault(_sitting(entry.message) if entry.message else Sitting(""), []).append(entry)
    for sitting, entries in sittings.items():
        for batch in _batches(entries, engines.serving(sitting).batch_size):
            progress("Summarizing", done, len(queue))
            if engines.is_ready(engine := engines.serving(sitting)):  # asked again, since the daily cap may be reached
                with engines.trying(engine):
                    notes = _notes(layout, engine, [entry.message for entry in batch if entry.message], said)
                    yield engine, batch, [as_note(part) for note in notes for part in _storable(note, guidance)]
            done += len(batch)
            progress("Summarizing", done, len(queue))


def _sitting(message: Message) -> Sitting:
    return Sitting(message.session, message.host, message.model)


def _batches(queue: list[Entry], size: int) -> Iterator[list[Entry]]:
    """`size` user messages to a batch, each with its reply."""
    start = users = 0
    for place, entry in enumerate(queue):
        if entry.message and entry.message.role == USER:
            if users == size:
                yield queue[start:place]
                start, users = place, 0
            users += 1
    yield queue[start:]


def _notes(layout: Layout, engine: Engine, messages: list[Message], said: Said) -> list[Draft]:
    """In the order in which it was said. A mended command needs no judgement."""
    turns = turns_in(messages, said)
    notes = with_known(layout, lambda known: engine.summarize(turns, known)) if turns else []
    notes += [Draft(each.content, "lessons", each.content, each) for each in messages if each.role == FIXED]
    order = {message: place for place, message in enumerate(messages)}
    return sorted(notes, key=lambda note: order.get(note.source, -1))


def turns_in(messages: list[Message], said: Said) -> list[Turn]:
    """`said` is what went before, and is kept up to date."""
    turns: list[Turn] = []
    unanswered: dict[str, Turn] = {}
    for message in (message for message in messages if message.role in (USER, AGENT)):
        session = message.session
        turn = unanswered.pop(session, None) if message.role == AGENT else None
        if turn is None:
            turns.append(turn := Turn(None, None, said.get((session, USER)), said.pop((session, AGENT), None)))
        if message.role == USER:
            turn.user, unanswered[session] = message, turn
        else:
            turn.agent = message
        said[session, message.role] = message
    return turns


def _storable(note: Draft, guidance: Guidance) -> list[Draft]:
    """A note too long for one fact becomes several. The margin is for pinned dates and the speaker's name."""
    is_only_a_secret = MASK in note.text and len(terms(note.text.replace(MASK, ""))) < 5
    if is_only_a_secret or guidance.forbids(note.text):
        return []
    return [replace(note, text=part) for part in textwrap.wrap(note.text, MAX_FACT_CHARS - 500, break_on_hyphens=False)]
