"""Adding a fact on request. No model is asked, so the result is there at once."""

import os
from collections.abc import Iterable

from memory_skills.capture.guidance import GUIDANCE, read_guidance
from memory_skills.edit.arguments import check_category
from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.learn.apply import apply
from memory_skills.learn.known import with_known
from memory_skills.learn.notes import as_add
from memory_skills.learn.offline.reconcile import operations_for
from memory_skills.learn.offline.requests import forget_topic
from memory_skills.learn.operations import Retract
from memory_skills.recall.indexing import with_index
from memory_skills.recall.use import note_restated
from memory_skills.store.facts import (
    ACTIVE,
    MAX_FACT_CHARS,
    MAX_TAG_CHARS,
    MAX_TAGS,
    Fact,
    Note,
    new_id,
    now,
)
from memory_skills.store.layout import Layout
from memory_skills.store.store import Store
from memory_skills.store.topics import fit_files
from memory_skills.text.cleaning import clean, without_private
from memory_skills.text.kinds import kind_of
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import MASK, redact


def drafted(text: str, category: str | None, tags: Iterable[str] | None, origin: str) -> Note:
    """Check and clean what was given."""
    if len(text) > MAX_FACT_CHARS:
        raise MemskillsError(
            f"A fact is at most {MAX_FACT_CHARS:,} characters, and this has {len(text):,}. Split it up."
        )
    text = redact(one_line(clean(text)))
    if not text:
        raise MemskillsError("There is nothing to remember: the text is empty, or all of it is private.")
    check_category(category)
    kept = tuple(dict.fromkeys(filter(None, (one_line(clean(tag)) for tag in tags or ()))))
    if len(kept) > MAX_TAGS or any(len(tag) > MAX_TAG_CHARS for tag in kept):
        raise MemskillsError(f"A fact has at most {MAX_TAGS} tags of {MAX_TAG_CHARS} characters each.")
    identifier = new_id(text, os.urandom(8).hex())
    category = category or kind_of(text).category
    return Note(identifier, text, category, time=now(), tags=kept, origin=origin)


def check_guidance(layout: Layout, text: str) -> None:
    if read_guidance(layout).forbids(text):
        raise MemskillsError(f"{GUIDANCE} says never to record this. Change the fact or that file.")


def cut_from(text: str) -> list[str]:
    """Warnings, if `drafted` does not keep the text whole."""
    if (kept := redact(one_line(clean(text)))) == one_line(text):
        return []
    if without_private(text) != text:
        return [f"What follows <private>, up to </private> or the end, was left out. Stored: “{kept}”"]
    what = "What looks like a secret was masked" if MASK in kept else "Text in an agent's own tags was left out"
    return [f"{what}. Stored: “{kept}”"]


def check_kept_whole(text: str) -> None:
    if redact(one_line(clean(text))) != text:
        raise MemskillsError(
            "It cannot be kept word for word, so nothing was stored. Leave out secrets, <private> passages, "
            "an agent's own tags, line breaks and invisible characters."
        )


def _as_request(note: Note) -> Note:
    topic = forget_topic(note.text) if note.origin == "user" else ""
    return replace(note, text=topic, is_retraction=True) if topic else note


def would_forget(layout: Layout, note: Note) -> list[Fact]:
    note = _as_request(note)
    found = with_known(layout, lambda known: list(operations_for([note], known))) if note.is_retraction else []
    return [each.fact for each in found if isinstance(each, Retract)]


def add(store: Store, note: Note, *, verbatim: bool = False) -> Fact:
    """A request to forget comes back as the fact that was forgotten, or as a pending question."""
    layout, note = store.layout, note if verbatim else _as_request(note)
    if not note.is_retraction:
        check_guidance(layout, " ".join([note.text, *note.tags]))
    with store.writing():
        plan = with_known(
            layout,
            lambda known: apply([as_add(note)] if verbatim else operations_for([note], known), known, is_direct=True),
        )
        store.apply(plan.change)
        fit_files(store)
        store.history.pack()
    note_restated(layout, plan.restated)
    if note.id not in plan.outcomes:
        raise MemskillsError(
            f"No fact is about {note.text!r}, so nothing was forgotten. `memskills search` may find it."
        )
    if plan.counts["already known"]:
        store.warnings.append("It was known already, so it keeps its category, scope and tags.")
    fact = plan.outcomes[note.id]
    doubted = with_index(layout, lambda index: [old for key in fact.doubts[:1] for old in index.with_id(key)])
    store.warnings += [
        f"It may contradict “{old.text}” If that no longer holds: `memskills forget {old.id}`"
        for old in doubted
        if old.status == ACTIVE and fact.id == note.id
    ]
    return fact
