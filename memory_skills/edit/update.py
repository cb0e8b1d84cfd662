"""Giving a fact new words, tags, a new category or a new scope, in one commit."""

from collections.abc import Callable

from memory_skills.edit.direct import check_guidance, moved, plan_in_place
from memory_skills.edit.lookup import find, latest
from memory_skills.errors import MemskillsError
from memory_skills.learn.scope import in_scope, names_the_project
from memory_skills.learn.trust import credited, needs_approval
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, PENDING, SUPERSEDED, Fact
from memory_skills.store.layout import is_document
from memory_skills.store.store import Store


def update(store: Store, wanted: str | Fact, draft: Callable[[Fact], Fact], scope: str | None) -> Fact:
    """`draft` makes the new version from the old. Only new words supersede the fact."""

    def plan(index: Index) -> Fact:
        old = find(index, wanted)
        if old.status == SUPERSEDED:
            raise MemskillsError(f"{old.id} no longer holds. `memskills why {old.id}` shows what replaced it.")
        new = draft(old)
        check_guidance(store.layout, new.text)
        if (new.text, new.origin, old.status) == (old.text, "user", ACTIVE) and not is_document(old.file):
            return plan_in_place(
                change, old, moved(old._replace(tags=new.tags, origin="user"), new.category, scope), "Edit"
            )
        change.sources.append({"fact": new.id, "quote": new.text, "session": "", "turn": "", "time": new.time})
        if scope == "project" and old.scope == "user" and new.origin == "user":
            change.take(old)  # asked for, so it leaves the other projects too
        usual = "project" if names_the_project(new) else old.scope
        return _supersede(index, change, old, in_scope(new, scope or usual))

    change = Change()
    with store.writing():
        fact = with_index(store.layout, plan)
        store.apply(change)
    return fact


def _supersede(index: Index, change: Change, old: Fact, new: Fact) -> Fact:
    """An agent's change to the user's word waits for approval."""
    if old.status == PENDING and (old.origin, new.origin) == ("user", "agent"):
        raise MemskillsError(f"{old.id} waits for the user's own decision in `memskills review`.")
    # What was never approved has no past to keep, and what it would replace may have been corrected since.
    meant = (latest(index, each) for other in old.replaces for each in index.with_id(other))
    replaced = [old] if old.status == ACTIVE else list(dict.fromkeys(filter(None, meant)))
    new = new._replace(replaces=tuple(fact.id for fact in replaced)).with_extra("pin", old.extra("pin"))
    if old.status != ACTIVE:
        change.take(old)
    if needs_approval(index, new, replaced):
        change.tell("Hold for review", new)
        return change.put(new, PENDING)
    new = credited(new, replaced)
    change.tell("Learn", new)
    for fact in (fact for fact in replaced if fact.status == ACTIVE):
        change.supersede(fact, new)
    return change.put_in_place_of(old, new)
