"""Layer 1: queued turns become notes in scratch.md."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.capture.journal import Entry, Journal
from memory_skills.capture.messages import AGENT, FIXED, USER, Message
from memory_skills.learn.interface import Engine, Note, Turn
from memory_skills.learn.offline.requests import asked_to_forget, asked_to_remember, objections
from memory_skills.learn.progress import Progress
from memory_skills.store.change import Change
from memory_skills.store.facts import MAX_FACT_CHARS, NOTED, Fact, new_id
from memory_skills.store.layout import SCRATCH_FILE, Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.store import Store
from memory_skills.text.dates import pin_dates
from memory_skills.text.keywords import topic_tags
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import MASK, redact
from memory_skills.text.words import terms


def summarize(store: Store, engine: Engine, progress: Progress) -> None:
    """Each batch is in scratch before it leaves the queue, so a failure loses nothing."""
    journal = Journal(store.layout)
    for entries, notes in summaries(store.layout, engine, progress):
        if notes:
            change = Change()
            for note in notes:
                change.put(note, NOTED)
            with store.writing():
                store.apply(change)
        journal.mark_summarized(entries)


def summaries(layout: Layout, engine: Engine, progress: Progress) -> Iterator[tuple[list[Entry], list[Fact]]]:
    journal, guidance = Journal(layout), read_guidance(layout)
    queue, done = list(journal.queued()), 0
    last_said = {(m.session, m.role): m.content for m in journal.just_summarized()} if queue else {}
    for entries in _batches(queue, engine.batch_size):
        progress("Summarizing", done, len(queue))
        messages = [entry.message for entry in entries if entry.message]
        turns = _turns(messages, last_said)
        notes = _with_requests(engine.summarize(turns), messages, turns, guidance)
        yield (
            entries,
            [_as_fact(part) for note in notes if not _is_only_a_secret(note.text) for part in _in_parts(note)],
        )
        done += len(entries)
        progress("Summarizing", done, len(queue))


def _batches(queue: list[Entry], size: int) -> Iterator[list[Entry]]:
    """`size` user messages to a batch, each with its reply."""
    start = users = 0
    for place, entry in enumerate(queue):
        if entry.message and entry.message.role == USER:
            if users == size:
                yield queue[start:place]
                start, users = place, 0
            users += 1
    if queue:
        yield queue[start:]


def _turns(messages: list[Message], last_said: dict[tuple[str, str], str]) -> list[Turn]:
    turns: list[Turn] = []
    unanswered: dict[str, Turn] = {}
    for message in (message for message in messages if message.role in (USER, AGENT)):
        session = message.session
        turn = unanswered.pop(session, None) if message.role == AGENT else None
        if turn is None:
            turn = Turn(None, None, last_said.get((session, USER), ""), last_said.pop((session, AGENT), ""))
            turns.append(turn)
        if message.role == USER:
            turn.user, unanswered[session] = message, turn
        else:
            turn.agent = message
        last_said[session, message.role] = message.content
    return turns


def _with_requests(notes: list[Note], messages: list[Message], turns: list[Turn], guidance: Guidance) -> list[Note]:
    """Add what needs no judgement: mended commands, and explicit requests. In the order in which it was said."""
    proposed: dict[Message, list[Note]] = {}
    for note in notes:
        proposed.setdefault(note.source, []).append(note)
    before = {turn.user: f"{turn.earlier_user}\n{turn.earlier_agent}" for turn in turns}
    complete = []
    for message in messages:
        own = proposed.get(message, [])
        if message.role == FIXED:
            own = [Note(message.content, "lessons", message.content, message)]
        elif message.role == USER and (objection := objections(message, before[message])):
            own = objection
        elif message.role == USER:
            covered = {term for note in own for term in terms(note.text)}
            own = [note for note in asked_to_remember(message, guidance) if not _is_covered(note, covered)] + own
            # "Forget X, it is now Y" is a correction, which keeps X in the history.
            own = own if any(not note.is_tentative for note in own) else asked_to_forget(message) or own
        complete += own
    return complete


def _is_covered(note: Note, covered: set[str]) -> bool:
    said = set(terms(note.text))
    return len(said & covered) >= 0.8 * len(said)


def _is_only_a_secret(text: str) -> bool:
    return MASK in text and len(terms(text.replace(MASK, ""))) < 5


def _in_parts(note: Note) -> list[Note]:
    """A note too long for one fact becomes several. The margin is for pinned dates and the speaker's name."""
    return [replace(note, text=part) for part in textwrap.wrap(note.text, MAX_FACT_CHARS - 500, break_on_hyphens=False)]


def _as_fact(note: Note) -> Fact:
    source = note.source
    text = one_line(note.text)
    text = text if source.role == FIXED or note.retracts else pin_dates(text, date.fromisoformat(source.time[:10]))
    speaker = source.name if source.role == USER else ""
    text = f"{speaker}: {text}" if speaker and speaker not in text else text
    extras = {
        "speaker": speaker,
        "session": source.session,
        "turn": source.id,
        "retracts": "yes" if note.retracts else "",
        "tentative": "yes" if note.is_tentative else "",
        "about": note.about,
        "unsure": "yes" if note.is_unsure else "",
        "command": "yes" if source.role == FIXED else "",
        "quote": shorten(one_line(note.quote), 600) if note.quote != text else "",
    }
    return Fact(
        id=new_id(source.id, text),
        text=redact(text),
        category=note.category,
        time=source.time,
        tags=note.tags or topic_tags(text),
        origin="user" if source.role == USER else "agent",
        extras=tuple((key, value) for key, value in extras.items() if value),
    )


def scratch_notes(layout: Layout) -> list[Fact]:
    return MarkdownFile.read(layout.path(SCRATCH_FILE)).facts(SCRATCH_FILE)
