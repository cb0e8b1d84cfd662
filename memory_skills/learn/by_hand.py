"""Adding and forgetting single facts on request. No model is asked, so the result is there at once."""

import os
from collections.abc import Callable, Iterable

from memory_skills.capture.messages import clean
from memory_skills.errors import MemskillsError
from memory_skills.learn.classifier import classify, public
from memory_skills.learn.consolidate import scratch_notes, silent
from memory_skills.learn.engines.interface import Verdict
from memory_skills.learn.engines.offline import OfflineEngine
from memory_skills.learn.kinds import kind_of
from memory_skills.learn.trust import needs_approval
from memory_skills.recall.index import Index
from memory_skills.recall.retired import echoes
from memory_skills.recall.sync import with_index
from memory_skills.store import status
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, ERASED, MAX_FACT_CHARS, SUPERSEDED, UNCONFIRMED, Fact, new_id
from memory_skills.store.layout import CATEGORIES
from memory_skills.store.store import Store
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import topic_tags
from memory_skills.text.plain import one_line
from memory_skills.text.secrets import redact

MAX_TAGS = 20
MAX_TAG_CHARS = 60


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
    with store.writing():
        plan = with_index(store.layout, lambda index: classify(index, [note], _Literal(), silent))
        store.apply(plan.change)
        store.history.pack()
    return plan.outcomes[note.id]


def update(store: Store, fact_id: str, draft: Callable[[Fact], Fact]) -> Fact:
    """Supersede a fact with what `draft` makes of it. An agent's change to the user's word waits for approval."""

    def plan(index: Index) -> Fact:
        old = find(index, fact_id)
        if old.status == SUPERSEDED:
            raise MemskillsError(f"{old.id} no longer holds. `memskills why {old.id}` shows what replaced it.")
        # What was never approved has no past to keep.
        replaced = [old] if old.status == ACTIVE else [each for other in old.replaces for each in index.with_id(other)]
        new = draft(old)._replace(replaces=tuple(fact.id for fact in replaced))
        if old.status != ACTIVE:
            change.take(old)
        if needs_approval(index, new, replaced):
            change.tell("Hold for review", new)
            return change.put(new, UNCONFIRMED)
        change.tell("Learn", new)
        for fact in (fact for fact in replaced if fact.status == ACTIVE):
            change.take(fact)
            change.tell("Replace", change.put(public(fact._replace(until=new.date)), SUPERSEDED))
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
        for copy in [fact, *(note for note in scratch_notes(store.layout) if echoes(note.text, fact))]:
            change.take(copy)
        change.erase(fact)
        change.tell("Forget", fact)
        store.apply(change)
    return fact


def find(index: Index, fact_id: str) -> Fact:
    for fact in index.with_id(one_line(fact_id)):
        if fact.status != ERASED:
            return fact
    raise MemskillsError(f"No fact has the id {fact_id!r}. `memskills list` and `memskills search` show the ids.")
