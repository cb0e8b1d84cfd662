"""An engine's draft of what a turn says, and the note that it becomes in scratch.md until the session's end."""

from dataclasses import dataclass
from datetime import date

from memory_skills.learn.operations import Add
from memory_skills.store.facts import NOTED, Note, new_id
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
class Draft:
    text: str
    category: str
    quote: str
    source: Message
    tags: tuple[str, ...] = ()
    is_always: bool = False  # every session needs it
    cited: tuple[Message, str] | None = None  # the other side's words that it rests on too, such as a chosen option
    worded: str = ""  # the model that wrote it
    replaces: tuple[str, ...] = ()
    is_retraction: bool = False  # the text says what to forget
    is_asked: bool = False  # the user asked for it to be remembered
    is_tentative: bool = False  # kept only if it corrects a fact, or was said before
    about: str = ""  # words of the talk that a bare correction answers


def as_note(draft: Draft) -> Note:
    source, text = draft.source, one_line(draft.text)
    if source.role != FIXED and not draft.is_retraction:
        text = pin_dates(text, date.fromisoformat(source.time[:10]))
    speaker = source.name if source.role == USER else ""
    text = f"{speaker}: {text}" if speaker and speaker not in text else text
    other, cited = draft.cited or (None, "")
    return Note(
        id=new_id(source.id, text),
        text=redact(text),
        category=draft.category,
        status=NOTED,
        time=source.time,
        tags=draft.tags,
        origin=_origin(source),
        replaces=draft.replaces,
        speaker=speaker,
        is_always=draft.is_always,
        session=source.session,
        turn=source.id,
        host=source.host,
        model=source.model,
        worded=draft.worded,
        quote=_quoted(draft.quote) if draft.quote != text else "",
        cited=_quoted(cited),
        cited_from=f"{_origin(other)} {other.time} {other.id}" if other else "",
        about=draft.about,
        is_asked=draft.is_asked,
        is_retraction=draft.is_retraction,
        is_tentative=draft.is_tentative,
        is_command=source.role == FIXED,
    )


def as_add(note: Note) -> Add:
    """The note as it stands, with its quotes."""
    evidence = [Source(note.quote or note.text, note.session, note.time, note.turn, note.origin, note.worded)]
    if note.cited:
        origin, time, turn = note.cited_from.split()
        evidence.append(Source(note.cited, note.session, time, turn, origin, note.worded))
    return Add(note, tuple(evidence))


def scratch_notes(layout: Layout) -> list[Note]:
    return [note for note in MarkdownFile.read(layout.path(SCRATCH_FILE)).facts(SCRATCH_FILE) if isinstance(note, Note)]


def _origin(message: Message) -> str:
    return "user" if message.role == USER else "agent"


def _quoted(quote: str) -> str:
    return shorten(one_line(quote), _MAX_QUOTE_CHARS)
