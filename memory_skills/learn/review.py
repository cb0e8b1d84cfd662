"""Approving and rejecting what an agent proposed."""

from collections.abc import Sequence

from memory_skills.errors import MemskillsError
from memory_skills.learn.by_hand import drafted
from memory_skills.learn.classifier import public
from memory_skills.recall.index import Index
from memory_skills.recall.sync import with_index
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, SUPERSEDED, UNCONFIRMED, Fact
from memory_skills.store.store import LOCK_SECONDS, Store


def approve(
    store: Store, shown: Sequence[Fact], wording: str | None = None, timeout: float = LOCK_SECONDS
) -> list[Fact]:
    """Make the facts active, as one commit. `wording` is the user's own for a single one."""

    def plan(index: Index) -> list[Fact]:
        approved, replaced = [], set()
        for fact in (_unchanged(index, fact) for fact in shown):
            change.take(fact)
            if wording is not None:
                fact = fact._replace(text=drafted(wording, fact.category, (), "user").text)
            # Approved, it is the user's word, which an agent cannot change unasked.
            approved.append(change.put(public(fact._replace(origin="user")), ACTIVE))
            change.tell("Approve", fact)
            for old in (old for old_id in fact.replaces for old in index.with_id(old_id)):
                if old.status == ACTIVE and old.id not in replaced:
                    replaced.add(old.id)
                    change.take(old)
                    change.tell("Replace", change.put(public(old._replace(until=fact.date)), SUPERSEDED))
        return approved

    change = Change()
    with store.writing(timeout):
        approved = with_index(store.layout, plan)
        store.apply(change)
    return approved


def _unchanged(index: Index, shown: Fact) -> Fact:
    """An approval counts only for the text that the user saw."""
    for fact in index.with_id(shown.id):
        if fact.status == UNCONFIRMED and (fact.text, fact.replaces) == (shown.text, shown.replaces):
            return fact
    raise MemskillsError(
        f"{shown.id} is no longer pending as it was shown, so nothing was approved. Run `memskills review`."
    )
