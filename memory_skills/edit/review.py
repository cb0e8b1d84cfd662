"""Approving and rejecting what an agent proposed."""

from collections.abc import Sequence

from memory_skills.edit.direct import check_guidance, drafted, forget
from memory_skills.edit.lookup import find, latest
from memory_skills.errors import MemskillsError
from memory_skills.learn.scope import follows_the_user, in_scope
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.change import Change, public
from memory_skills.store.facts import ACTIVE, PENDING, Fact, new_id
from memory_skills.store.layout import TRACKED
from memory_skills.store.store import LOCK_SECONDS, Store


def approve(
    store: Store, shown: Sequence[str | Fact], wording: str | None = None, timeout: float = LOCK_SECONDS
) -> list[Fact]:
    """Make the facts active, as one commit. `wording` is the user's own for a single one."""

    def plan(index: Index) -> list[Fact]:
        approved, settled = [], set[str]()
        for fact in _still_pending(index, shown):
            # Of several readings of one remark, or rival corrections, only the first that is approved can hold.
            if settled.isdisjoint([fact.id, fact.extra("offer")]):
                settled |= {*fact.replaces, fact.extra("offer")} - {""}
                change.take(fact)
                approved.append(_forget(index, change, fact) if fact.extra("forgets") else keep(index, fact))
        return approved

    def keep(index: Index, fact: Fact) -> Fact:
        if offer := fact.extra("offer"):
            for other in (other for other in index.facts(PENDING) if other.extra("offer") == offer):
                change.take(other)
        if wording is not None:
            fact = fact._replace(text=drafted(wording, fact.category, (), "user").text)
            check_guidance(store.layout, fact.text)
            if fact.file.startswith(TRACKED):  # whose line would win over ours
                fact = fact._replace(id=new_id(fact.id, fact.text), replaces=(*fact.replaces, fact.id))
        # What it corrects may have been corrected since.
        standing = (latest(index, old) for old_id in fact.replaces for old in index.with_id(old_id))
        olds = [old for old in standing if old and old.status in (ACTIVE, PENDING)]
        fact = fact._replace(replaces=tuple(dict.fromkeys([*fact.replaces, *(old.id for old in olds)])))
        # Approved, it is the user's word, which an agent cannot change unasked.
        fact = public(fact._replace(origin="user"))
        is_general = store.layout.user and follows_the_user(fact, store.layout, index)
        fact = change.put(in_scope(fact, "user" if is_general else "project"), ACTIVE)
        change.tell("Approve", fact)
        for old in (old for old in olds if old.id not in replaced):
            replaced.add(old.id)
            change.supersede(old, fact)
        return fact

    replaced: set[str] = set()
    change = Change()
    with store.writing(timeout):
        approved = with_index(store.layout, plan)
        change.subject = f"Approve {len(approved)} proposals" if len(approved) > 1 else ""
        store.apply(change)
    return approved


def _forget(index: Index, change: Change, request: Fact) -> Fact:
    for fact in (fact for fact in index.with_id(request.extra("forgets")) if fact.status == ACTIVE):
        change.take(fact)
        change.tell("Forget", change.erase(fact))
    return request


def reject(store: Store, shown: Sequence[str | Fact]) -> list[Fact]:
    return forget(store, with_index(store.layout, lambda index: _still_pending(index, shown)))


def _still_pending(index: Index, shown: Sequence[str | Fact]) -> list[Fact]:
    facts = [find(index, each) for each in shown]
    if others := [fact.id for fact in facts if fact.status != PENDING]:
        raise MemskillsError(f"{others[0]} is not pending, so nothing was done. `memskills review` shows what is.")
    return facts
