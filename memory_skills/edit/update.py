"""Giving a fact new words, tags, a new category or a new scope, in one commit."""

from collections.abc import Callable

from memory_skills.edit.add import check_guidance
from memory_skills.edit.in_place import moved, plan_in_place
from memory_skills.edit.lookup import find, standing
from memory_skills.errors import MemskillsError
from memory_skills.learn.apply import apply
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.notes import as_add
from memory_skills.learn.operations import Revise
from memory_skills.learn.scope import names_the_project
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, PENDING, SUPERSEDED, Fact
from memory_skills.store.layout import is_document
from memory_skills.store.store import Store


def update(store: Store, wanted: str | Fact, draft: Callable[[Fact], Fact], scope: str | None) -> Fact:
    """`draft` makes the new version from the old. Only new words supersede the fact."""

    def plan(known: Known) -> tuple[Change, Fact]:
        old = find(known.index, wanted)
        if old.status == SUPERSEDED:
            raise MemskillsError(f"{old.id} no longer holds. `memskills why {old.id}` shows what replaced it.")
        new = draft(old)
        check_guidance(store.layout, " ".join([new.text, *new.tags]))
        if (new.text, new.origin, old.status) == (old.text, "user", ACTIVE) and not is_document(old.file):
            edited = moved(old._replace(tags=new.tags, origin="user"), new.category, scope)
            change, (fact,) = plan_in_place(store.layout, {old: edited}, "Edit")
            return change, fact
        if old.status == PENDING and (old.origin, new.origin) == ("user", "agent"):
            raise MemskillsError(f"{old.id} waits for the user's own decision in `memskills review`.")
        new = new.with_extra("scope", scope or ("project" if names_the_project(new) else old.scope))
        replaced = [old] if old.status == ACTIVE else [old, *standing(known.index, old)]
        revised = apply([Revise(tuple(replaced), (as_add(new),))], known, is_direct=True)
        if scope == "project" and old.scope == "user" and new.origin == "user":
            revised.change.take(old)  # asked for, so it leaves the other projects too
        return revised.change, revised.outcomes[new.id]

    with store.writing():
        change, fact = with_known(store.layout, plan)
        store.apply(change)
    return fact
