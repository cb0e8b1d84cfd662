"""Adding, moving and forgetting facts on request. No model is asked, so the result is there at once."""

import os
from collections.abc import Callable, Iterable, Sequence

from memory_skills.capture.guidance import GUIDANCE, read_guidance
from memory_skills.capture.messages import clean
from memory_skills.edit.arguments import check_category
from memory_skills.edit.lookup import find
from memory_skills.errors import MemskillsError
from memory_skills.learn.apply import apply
from memory_skills.learn.known import with_known
from memory_skills.learn.notes import scratch_notes
from memory_skills.learn.offline.kinds import kind_of
from memory_skills.learn.offline.reconcile import operations_for
from memory_skills.learn.offline.requests import forget_topic
from memory_skills.learn.operations import Retract
from memory_skills.learn.scope import follows_the_user, in_scope
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.recall.retired import echoes
from memory_skills.store.change import Change, Verb, public
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    MAX_FACT_CHARS,
    MAX_TAG_CHARS,
    MAX_TAGS,
    Fact,
    new_id,
    now,
)
from memory_skills.store.layout import TRACKED, Layout, is_document
from memory_skills.store.restated import note_restated
from memory_skills.store.store import Store
from memory_skills.store.upkeep import fit_files
from memory_skills.text.keywords import topic_tags
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import redact


def drafted(text: str, category: str | None, tags: Iterable[str] | None, origin: str) -> Fact:
    """Check and clean what was given. Without `tags`, some are chosen."""
    if len(text) > MAX_FACT_CHARS:
        raise MemskillsError(
            f"A fact is at most {MAX_FACT_CHARS:,} characters, and this has {len(text):,}. Split it up."
        )
    text = redact(one_line(clean(text)))
    if not text:
        raise MemskillsError("There is nothing to remember: the text is empty, or all of it is private.")
    check_category(category)
    given = topic_tags(text) if tags is None else tags
    kept = tuple(dict.fromkeys(filter(None, (one_line(clean(tag)) for tag in given))))
    if len(kept) > MAX_TAGS or any(len(tag) > MAX_TAG_CHARS for tag in kept):
        raise MemskillsError(f"A fact has at most {MAX_TAGS} tags of {MAX_TAG_CHARS} characters each.")
    identifier = new_id(text, os.urandom(8).hex())
    category = category or kind_of(text).category
    return Fact(identifier, text, category, time=now(), tags=kept, origin=origin)


def check_guidance(layout: Layout, text: str) -> None:
    if read_guidance(layout).forbids(text):
        raise MemskillsError(f"{GUIDANCE} says never to record this. Change the fact or that file.")


def add(store: Store, note: Fact) -> Fact:
    """A request to forget comes back as the fact that was forgotten, or as a pending question."""
    layout = store.layout
    topic = forget_topic(note.text) if note.origin == "user" else ""
    if topic:
        note = note._replace(text=topic).with_extra("retracts", "yes")
    else:
        check_guidance(layout, note.text)
    with store.writing():
        plan = with_known(layout, lambda known: apply(operations_for([note], known), known, is_direct=True))
        store.apply(plan.change)
        fit_files(store)
        store.history.pack()
    note_restated(layout, plan.restated)
    if note.id not in plan.outcomes:
        raise MemskillsError(f"No fact is about {topic!r}, so nothing was forgotten. `memskills search` may find it.")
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


def change_in_place(store: Store, wanted: str | Fact, verb: Verb, changed: Callable[[Fact], Fact]) -> Fact:
    """Pin a fact, or move it to another category or scope. It keeps its id and its date."""
    change = Change()
    with store.writing():
        old = with_index(store.layout, lambda index: find(index, wanted))
        new = plan_in_place(change, old, changed(old), verb)
        store.apply(change)
    return new


def plan_in_place(change: Change, old: Fact, new: Fact, verb: Verb) -> Fact:
    if old.status != ACTIVE or is_document(old.file):
        raise MemskillsError(f"{old.id} is not an active fact, so it was not changed.")
    if new == old:
        return old
    if old.file.startswith(TRACKED):
        # Its line stays until the next `consolidate`, so a new fact has to take its place.
        new = new._replace(id=new_id(old.id, now(), verb, new.category), replaces=(old.id,))
        change.supersede(old, new)
    else:
        change.take(old)
    change.tell(verb, new)
    return change.put_in_place_of(old, public(new))


def moved(fact: Fact, category: str | None, scope: str | None) -> Fact:
    fact = fact._replace(category=category or fact.category)
    return in_scope(fact, scope) if scope and scope != fact.scope else fact


def gather_personal_facts(store: Store) -> list[str]:
    """Move to the user's store what this project already knows about the person. Returns the texts."""

    def plan(index: Index) -> None:
        for fact in index.facts(ACTIVE, "identity") + index.facts(ACTIVE, "preferences"):
            is_own = fact.scope != "user" and not fact.file.startswith(TRACKED)
            if is_own and follows_the_user(fact, store.layout, index):
                change.take(fact)
                change.tell("Move", change.put(public(in_scope(fact, "user")), ACTIVE))

    change = Change(subject="Move personal facts to the user's store")
    with store.writing():
        with_index(store.layout, plan)
        store.apply(change)
    return [line.partition(": ")[2] for line in change.lines]


def forget(store: Store, wanted: Sequence[str | Fact]) -> list[Fact]:
    """As one commit."""
    with store.writing():
        facts = with_index(store.layout, lambda index: list(dict.fromkeys(find(index, each) for each in wanted)))
        change = with_known(store.layout, lambda known: apply(map(Retract, facts), known, is_direct=True)).change
        change.subject = f"Forget {len(wanted)} facts" if len(wanted) > 1 else ""
        for note in scratch_notes(store.layout):
            if any(echoes(note.text, fact) and not fact.extra("forgets") for fact in facts):
                change.take(note)
        store.apply(change)
    return [fact._replace(status=FORGOTTEN) for fact in facts]
