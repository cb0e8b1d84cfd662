"""Changing a fact. New words supersede it; pinned, retagged, moved or shared, it keeps its id and its date."""

from collections.abc import Callable, Sequence

from memory_skills.edit.add import check_guidance
from memory_skills.edit.lookup import find, standing
from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.learn.apply import apply
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.notes import as_add
from memory_skills.learn.operations import Revise
from memory_skills.learn.scope import follows_the_user, names_the_project
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.change import Change, Verb, placed
from memory_skills.store.facts import ACTIVE, PENDING, SUPERSEDED, Fact, Note, Section, in_scope
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.store import Store
from memory_skills.store.team.overlay import copies_of, seal
from memory_skills.store.team.publishing import retired_by_repository, under_a_new_id

Edits = dict[Fact, Fact]  # as it is, and as it is to be


def update(store: Store, wanted: str | Fact, draft: Callable[[Fact], Note], scope: str | None) -> Fact:
    """`draft` makes the new version from the old. Only new words supersede the fact."""

    def plan(known: Known) -> tuple[Change, Fact]:
        old = find(known.index, wanted)
        if old.status == SUPERSEDED:
            raise MemskillsError(f"{old.id} no longer holds. `memskills why {old.id}` shows what replaced it.")
        new = draft(old)
        check_guidance(store.layout, " ".join([new.text, *new.tags]))
        if (new.text, new.origin, old.status) == (old.text, "user", ACTIVE) and not isinstance(old, Section):
            edited = moved(replace(old, tags=new.tags, origin="user"), new.category, scope)
            change, (fact,) = plan_in_place(store.layout, {old: edited}, "Edit")
            return change, fact
        if old.status == PENDING and (old.origin, new.origin) == ("user", "agent"):
            raise MemskillsError(f"{old.id} waits for the user's own decision in `memskills review`.")
        new = replace(new, wanted_scope=scope or ("project" if names_the_project(new) else old.scope))
        replaced = [old] if old.status == ACTIVE else [old, *standing(known.index, old)]
        revised = apply([Revise(tuple(replaced), (as_add(new),))], known, is_direct=True)
        if scope == "project" and old.scope == "user" and new.origin == "user":
            revised.change.take(old)  # asked for, so it leaves the other projects too
        return revised.change, revised.outcomes[new.id]

    with store.writing():
        change, fact = with_known(store.layout, plan)
        store.apply(change)
    return fact


def change_in_place(
    store: Store, wanted: Sequence[str | Fact], verb: Verb, changed: Callable[[Fact], Fact]
) -> list[Fact]:
    """As one commit."""
    with store.writing():
        facts = with_index(store.layout, lambda index: [find(index, each) for each in wanted])
        change, new = plan_in_place(store.layout, {fact: changed(fact) for fact in facts}, verb)
        store.apply(change)
    return new


def plan_in_place(layout: Layout, edits: Edits, verb: Verb) -> tuple[Change, list[Fact]]:
    if others := [old.id for old in edits if old.status != ACTIVE or isinstance(old, Section)]:
        raise MemskillsError(f"{others[0]} is not an active fact, so nothing was changed.")
    change, done = Change(), {old: old for old in edits}
    edits = {old: new for old, new in edits.items() if new != old}
    copies = copies_of(layout, {old.id for old in edits}) if layout.shared else {}
    retired = retired_by_repository(layout) if verb == "Share" or any(old.scope == "user" for old in edits) else set()
    below = {name: MarkdownFile.read(layout.path(name)).sub_bullets() for name in {old.file for old in edits}}
    for old, new in edits.items():
        new = under_a_new_id(layout, change, new) if old.id in retired else new
        change.tell(verb, new)
        if old.is_tracked:
            done[old] = _ahead_of_its_line(change, old, new, copies[old.id])
        elif (old.category, old.scope) == (new.category, new.scope):
            change.take(old)
            done[old] = change.put_in_place_of(old, new)
        elif not any(old.bullet in below[old.file].get(other.bullet, ()) for other in edits if below[old.file]):
            done[old] = _with_sub_bullets(change, old, new, below[old.file].get(old.bullet, []))
        else:
            done[old] = placed(new, ACTIVE)  # it goes along with the bullet above it
    change.subject = f"{verb} {len(edits)} facts" if len(edits) > 1 else ""
    return change, list(done.values())


def _ahead_of_its_line(change: Change, line: Fact, new: Fact, copies: list[Fact]) -> Fact:
    """Only `consolidate` writes a tracked file. Until then a private copy counts in place of the line."""
    new = change.put(replace(new, over=seal(line), share=new.share or "yes"), ACTIVE)
    for copy in copies:
        change.take(copy)
    return new


def _with_sub_bullets(change: Change, old: Fact, new: Fact, below: list[str]) -> Fact:
    change.take(old)
    new = change.put(new, ACTIVE)
    change.remove[old.file] += below
    change.add[new.file] += below
    return new


def moved(fact: Fact, category: str | None, scope: str | None) -> Fact:
    fact = replace(fact, category=category or fact.category)
    return in_scope(replace(fact, share=""), scope) if scope and scope != fact.scope else fact


def marked_shared(fact: Fact, is_wanted: bool) -> Fact:
    """What goes to the team is the project's."""
    if is_wanted and fact.is_tracked:
        return fact
    return replace(moved(fact, None, "project" if is_wanted else None), share="yes" if is_wanted else "no")


def gather_personal_facts(store: Store) -> list[str]:
    """Move to the user's store what this project already knows about the person. Returns the texts."""

    def personal(index: Index) -> list[Fact]:
        facts = index.facts(ACTIVE, "identity") + index.facts(ACTIVE, "preferences")
        own = (fact for fact in facts if fact.scope != "user" and not fact.is_tracked)
        return [fact for fact in own if fact.share != "yes" and follows_the_user(fact, store.layout, index)]

    with store.writing():
        edits = {fact: in_scope(fact, "user") for fact in with_index(store.layout, personal)}
        change, facts = plan_in_place(store.layout, edits, "Move")
        change.subject = "Move personal facts to the user's store"
        store.apply(change)
    return [fact.text for fact in facts]
