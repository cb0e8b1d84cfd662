"""A note: what an engine makes of a turn, and how it waits in scratch.md for the session's end."""

from dataclasses import dataclass
from datetime import date

from memory_skills.learn.operations import Add
from memory_skills.store.facts import Fact, new_id
from memory_skills.store.filenames import SCRATCH_FILE
from memory_skills.store.journal import FIXED, USER, Message
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.sources import Source
from memory_skills.text.dates import pin_dates
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact

_MAX_QUOTE_CHARS = 600


@dataclass(frozen=True)
class Note:
    text: str
    category: str
    quote: str
    source: Message
    tags: tuple[str, ...] = ()
    always: bool = False  # every session needs it
    cited: tuple[Message, str] | None = None  # the other side's words that it rests on too, such as a chosen option
    worded: str = ""  # the model that wrote it
    replaces: tuple[str, ...] = ()
    retracts: bool = False  # the text says what to forget
    is_asked: bool = False  # the user asked for it to be remembered
    is_tentative: bool = False  # kept only if it corrects a fact, or was said before
    about: str = ""  # words of the talk that a bare correction answers


def as_fact(note: Note) -> Fact:
    source = note.source
    text = one_line(note.text)
    text = text if source.role == FIXED or note.retracts else pin_dates(text, date.fromisoformat(source.time[:10]))
    speaker = source.name if source.role == USER else ""
    text = f"{speaker}: {text}" if speaker and speaker not in text else text
    marks = {
        "always": note.always,
        "retracts": note.retracts,
        "asked": note.is_asked,
        "tentative": note.is_tentative,
        "command": source.role == FIXED,
    }
    extras = {name: "yes" for name, is_set in marks.items() if is_set} | {
        "speaker": speaker,
        "session": source.session,
        "turn": source.id,
        "host": source.host,
        "model": source.model,
        "worded": note.worded,
        "about": note.about,
        "quote": _quoted(note.quote) if note.quote != text else "",
    }
    if note.cited:
        message, quote = note.cited
        extras |= {"cited": _quoted(quote), "cited_from": f"{_origin(message)} {message.time} {message.id}"}
    return Fact(
        id=new_id(source.id, text),
        text=redact(text),
        category=note.category,
        time=source.time,
        tags=note.tags,
        origin=_origin(source),
        replaces=note.replaces,
        extras=tuple((key, value) for key, value in extras.items() if value),
    )


def as_add(note: Fact) -> Add:
    """The note as it stands, with its quotes."""
    session, worded = note.extra("session"), note.extra("worded")
    evidence = [Source(note.extra("quote") or note.text, session, note.time, note.extra("turn"), note.origin, worded)]
    if note.extra("cited"):
        origin, time, turn = note.extra("cited_from").split()
        evidence.append(Source(note.extra("cited"), session, time, turn, origin, worded))
    return Add(note, tuple(evidence))


def scratch_notes(layout: Layout) -> list[Fact]:
    return MarkdownFile.read(layout.path(SCRATCH_FILE)).facts(SCRATCH_FILE)


def _origin(message: Message) -> str:
    return "user" if message.role == USER else "agent"


def _quoted(quote: str) -> str:
    return shorten(one_line(quote), _MAX_QUOTE_CHARS)
