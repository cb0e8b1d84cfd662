"""Adding and forgetting single facts on request. No model is asked, so the result is there at once."""

import os
from collections.abc import Callable, Iterable

from memory_skills.capture.guidance import GUIDANCE, read_guidance
from memory_skills.capture.messages import clean
from memory_skills.errors import MemskillsError
from memory_skills.learn.classifier import classify
from memory_skills.learn.engines.interface import Verdict
from memory_skills.learn.engines.offline import OfflineEngine
from memory_skills.learn.kinds import kind_of
from memory_skills.learn.progress import silent
from memory_skills.learn.requests import forget_topic
from memory_skills.learn.scope import follows_the_user, in_scope, names_the_project
from memory_skills.learn.summarizer import scratch_notes
from memory_skills.learn.trust import needs_approval
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.recall.retired import echoes
from memory_skills.store import status
from memory_skills.store.change import Change, public
from memory_skills.store.facts import (
    ACTIVE,
    ERASED,
    MAX_FACT_CHARS,
    MAX_TAG_CHARS,
    MAX_TAGS,
    SUPERSEDED,
    UNCONFIRMED,
    Fact,
    new_id,
)
from memory_skills.store.layout import CATEGORIES, TRACKED, is_document
from memory_skills.store.restated import note_restated
from memory_skills.store.store import Store
from memory_skills.store.upkeep import fit_files
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import topic_tags
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import redact


class _Literal(OfflineEngine):
    """What is added on purpose is kept as worded, and displaces a fact only if it says that something changed."""

    def classify(self, note: Fact, related: list[Fact]) -> Verdict:
        verdict = super().classify(note, related) if names_a_change(note.text) else Verdict("add")
        return verdict if verdict.action == "replace" else Verdict("add")


def drafted(text: str, category: str | None, tags: Iterable[str], origin: str) -> Fact:
    """Check and clean what was given."""
    if len(text) > MAX_FACT_CHARS:
        raise MemskillsError(
            f"A fact is at most {MAX_FACT_CHARS:,} characters, and this has {len(text):,}. Split it up."
        )
    text = redact(one_line(clean(text)))
    if not text:
        raise MemskillsError("There is nothing to remember: the text is empty, or all of it is private.")
    check_category(category)
    kept = tuple(dict.fromkeys(filter(None, (one_line(clean(tag)) for tag in tags))))
    if len(kept) > MAX_TAGS or any(len(tag) > MAX_TAG_CHARS for tag in kept):
        raise MemskillsError(f"A fact has at most {MAX_TAGS} tags of {MAX_TAG_CHARS} characters each.")
    identifier = new_id(text, os.urandom(8).hex())
    category = category or kind_of(text).category
    return Fact(identifier, text, category, time=status.now(), tags=kept or topic_tags(text), origin=origin)


def check_category(category: str | None) -> None:
    if category not in (None, *CATEGORIES):
        raise MemskillsError(f"There is no category {category!r}. Choose one of {', '.join(CATEGORIES)}.")


def add(store: Store, note: Fact) -> Fact:
    """A request to forget comes back as the fact that was forgotten, or as a pending question."""
    layout = store.layout
    if topic := forget_topic(note.text) if note.origin == "user" else "":
        note = note._replace(text=topic).with_extra("retracts", "yes")
    elif read_guidance(layout).forbids(note.text):
        raise MemskillsError(f"{GUIDANCE} says never to record this. Change the fact or that file.")
    with store.writing():
        plan = with_index(layout, lambda index: classify(layout, index, [note], _Literal(), silent))
        store.apply(plan.change)
        fit_files(store)
        store.history.pack()
    note_restated(layout, plan.restated)
    if note.id not in plan.outcomes:
        raise MemskillsError(f"No fact is about {topic!r}, so nothing was forgotten. `memskills search` may find it.")
    return plan.outcomes[note.id]


def change_in_place(store: Store, fact_id: str, verb: str, changed: Callable[[Fact], Fact]) -> Fact:
    """Pin a fact, or move it to another category or scope. It keeps its id and its date."""
    change = Change()
    with store.writing():
        old = with_index(store.layout, lambda index: find(index, fact_id))
        if old.status != ACTIVE or is_document(old.file):
            raise MemskillsError(f"{old.id} is not an active fact, so it was not changed.")
        if (new := changed(old)) == old:
            return old
        if old.file.startswith(TRACKED):
            # Its line stays until the next `consolidate`, so a new fact has to take its place.
            new = new._replace(id=new_id(old.id, status.now(), verb, new.category), replaces=(old.id,))
            change.supersede(old, new)
        else:
            change.take(old)
        change.tell(verb, new := change.put(public(new), ACTIVE))
        store.apply(change)
    return new


def gather_personal_facts(store: Store) -> int:
    """Move to the user's store what this project already knows about the person."""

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
    return len(change.lines)


def update(store: Store, fact_id: str, draft: Callable[[Fact], Fact]) -> Fact:
    """Supersede a fact with what `draft` makes of it. An agent's change to the user's word waits for approval."""

    def plan(index: Index) -> Fact:
        old = find(index, fact_id)
        if old.status == SUPERSEDED:
            raise MemskillsError(f"{old.id} no longer holds. `memskills why {old.id}` shows what replaced it.")
        # What was never approved has no past to keep.
        replaced = [old] if old.status == ACTIVE else [each for other in old.replaces for each in index.with_id(other)]
        new = draft(old)._replace(replaces=tuple(fact.id for fact in replaced))
        new = in_scope(new, "project" if names_the_project(new) else old.scope)
        new = new.with_extra("pin", old.extra("pin"))
        if old.status != ACTIVE:
            change.take(old)
        if needs_approval(index, new, replaced):
            change.tell("Hold for review", new)
            return change.put(new, UNCONFIRMED)
        change.tell("Learn", new)
        for fact in (fact for fact in replaced if fact.status == ACTIVE):
            change.supersede(fact, new)
        return change.put(new, ACTIVE)

    change = Change()
    with store.writing():
        fact = with_index(store.layout, plan)
        change.sources.append({"fact": fact.id, "quote": fact.text, "session": "", "turn": "", "time": fact.time})
        store.apply(change)
    return fact


def forget(store: Store, fact_id: str) -> Fact:
    with store.writing():
        fact = with_index(store.layout, lambda index: find(index, fact_id))
        change = Change()
        copies = [] if fact.extra("forgets") else [n for n in scratch_notes(store.layout) if echoes(n.text, fact)]
        for copy in [fact, *copies]:
            change.take(copy)
        # A question that is turned down must leave no tombstone, which would hide the turns behind a true fact.
        if not (fact.status == UNCONFIRMED and (fact.extra("forgets") or fact.extra("offer"))):
            change.erase(fact)
        change.tell("Forget", fact)
        store.apply(change)
    return fact


def find(index: Index, fact_id: str) -> Fact:
    for fact in index.with_id(one_line(fact_id)):
        if fact.status != ERASED:
            return fact
    raise MemskillsError(f"No fact has the id {fact_id!r}. `memskills list` and `memskills search` show the ids.")
