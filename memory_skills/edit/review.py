"""Approving and rejecting what an agent proposed."""

from collections.abc import Iterator, Sequence

from memory_skills.edit.direct import check_guidance, drafted, forget
from memory_skills.edit.lookup import find, standing
from memory_skills.errors import MemskillsError
from memory_skills.learn.apply import apply
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.operations import Add, Operation, Retract, Revise
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.facts import ACTIVE, PENDING, Fact, new_id
from memory_skills.store.layout import TRACKED
from memory_skills.store.store import LOCK_SECONDS, Store


def approve(
    store: Store, shown: Sequence[str | Fact], wording: str | None = None, timeout: float = LOCK_SECONDS
) -> list[Fact]:
    """Make the facts active, as one commit. `wording` is the user's own for a single one."""

    def operations(known: Known) -> Iterator[Operation]:
        for fact in approved:
            if not fact.extra("forgets"):
                yield Revise((fact, *standing(known.index, fact)), (Add(approved[fact]),))
            elif (target := known.get(fact.extra("forgets"))) and target.status == ACTIVE:
                yield Retract(target)

    with store.writing(timeout):
        chosen = _without_rivals(with_index(store.layout, lambda index: _still_pending(index, shown)))
        approved = {fact: _as_approved(store, fact, wording) for fact in chosen}
        plan = with_known(store.layout, lambda known: apply(operations(known), known, is_direct=True))
        for fact in chosen:
            plan.change.take(fact)
        plan.change.subject = f"Approve {len(chosen)} proposals" if len(chosen) > 1 else ""
        store.apply(plan.change)
    return [plan.outcomes.get(new.id, fact) for fact, new in approved.items()]


def _without_rivals(facts: list[Fact]) -> list[Fact]:
    """Of several readings of one remark, or rival corrections, only the first that is approved can hold."""
    chosen, settled = [], set[str]()
    for fact in facts:
        if settled.isdisjoint([fact.id, fact.extra("offer")]):
            settled |= {*fact.replaces, fact.extra("offer")} - {""}
            chosen.append(fact)
    return chosen


def _as_approved(store: Store, fact: Fact, wording: str | None) -> Fact:
    """Approved, it is the user's word, which an agent cannot change unasked."""
    if wording is not None and not fact.extra("forgets"):
        fact = fact._replace(text=drafted(wording, fact.category, (), "user").text)
        check_guidance(store.layout, fact.text)
        if fact.file.startswith(TRACKED):  # whose line would win over ours
            fact = fact._replace(id=new_id(fact.id, fact.text), replaces=(*fact.replaces, fact.id))
    return fact._replace(origin="user", status=ACTIVE)


def reject(store: Store, shown: Sequence[str | Fact]) -> list[Fact]:
    return forget(store, with_index(store.layout, lambda index: _still_pending(index, shown)))


def _still_pending(index: Index, shown: Sequence[str | Fact]) -> list[Fact]:
    facts = [find(index, each) for each in shown]
    if others := [fact.id for fact in facts if fact.status != PENDING]:
        raise MemskillsError(f"{others[0]} is not pending, so nothing was done. `memskills review` shows what is.")
    return facts
