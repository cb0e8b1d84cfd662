"""Forgetting a fact, and bringing back one that was forgotten, rejected, undone or superseded."""

from collections.abc import Sequence

from memory_skills.edit.lookup import find, find_any
from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.learn.apply import apply
from memory_skills.learn.known import is_ruled_out, with_known
from memory_skills.learn.notes import scratch_notes
from memory_skills.learn.operations import Add, Retract
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.bullets import format_bullet
from memory_skills.store.change import Change, revived
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    NO_WORDS,
    PENDING,
    REJECTED,
    SUPERSEDED,
    Fact,
    new_id,
    now,
    why_gone,
)
from memory_skills.store.layout import Layout
from memory_skills.store.store import Store
from memory_skills.store.team.overlay import copies_of
from memory_skills.store.team.publishing import retired_by_repository, under_a_new_id
from memory_skills.text.plain import shorten


def forget(store: Store, wanted: Sequence[str | Fact], *, by_agent: bool = False) -> list[Fact]:
    """As one commit. An agent's request to forget the user's word comes back as a pending question."""
    with store.writing():
        facts = with_index(store.layout, lambda index: list(dict.fromkeys(find(index, each) for each in wanted)))
        requests = [_agents_request(fact) if by_agent else Retract(fact) for fact in facts]
        plan = with_known(store.layout, lambda known: apply(requests, known, is_direct=True))
        gone = [plan.outcomes[each.said.fact.id if each.said else each.fact.id] for each in requests]
        verb = "Reject" if all(fact.status == PENDING for fact in facts) else "Forget"
        plan.change.subject = f"{verb} {len(facts)} facts" if len(facts) > 1 else ""
        take_repeating_notes(store.layout, plan.change, gone)
        store.apply(plan.change)
    return gone


def _agents_request(fact: Fact) -> Retract:
    if fact.origin != "user":
        return Retract(fact)
    if fact.status != ACTIVE:
        raise MemskillsError(f"{fact.id} is {fact.status}, and the user's own word. Only the user can remove it.")
    note = Fact(new_id("forget", fact.id), f"Forget: {fact.text}", fact.category, time=now(), origin="agent")
    return Retract(fact, Add(note))


def take_repeating_notes(layout: Layout, change: Change, tombstones: list[Fact]) -> None:
    """A note in scratch loads like a fact, so one that says the same has to go too."""
    for note in scratch_notes(layout):
        if not note.is_retraction and any(fact.status == FORGOTTEN and is_ruled_out(note, fact) for fact in tombstones):
            change.take(note)


def restore(store: Store, wanted: Sequence[str | Fact]) -> list[Fact]:
    """As one commit. A rejected proposal goes back to review."""

    def plan(index: Index) -> tuple[Change, list[Fact]]:
        facts = list(dict.fromkeys(find_any(index, each) for each in wanted))
        _check(index, facts)
        change = Change(subject=f"Restore {len(facts)} facts" if len(facts) > 1 else "")
        ids = {fact.id for fact in facts}
        copies, retired, restored = copies_of(layout, ids), retired_by_repository(layout), []
        for fact in facts:
            if fact.status == FORGOTTEN and fact.until:  # it was a past version when it was forgotten
                change.take(fact)
                restored.append(change.put(replace(revived(fact), until=fact.until), SUPERSEDED))
                change.tell("Restore", fact)
                continue
            back = replace(revived(fact), replaces=tuple(old for old in fact.replaces if old not in ids))
            if fact.id in retired:
                back = under_a_new_id(layout, change, replace(back, replaces=()))
            restored.append(back := _put_back(change, back, copies[fact.id], why_gone(fact) == REJECTED))
            change.tell("Restore", back)
            _take_its_place_again(index, change, back)
        store.warnings += _part_from_successors(index, change, ids - {f.id for f in restored if f.status == SUPERSEDED})
        return change, restored

    with store.writing() as layout:
        change, restored = with_index(layout, plan)
        store.apply(change)
    return restored


def _check(index: Index, facts: list[Fact]) -> None:
    held = {fact.text for fact in index.outlines([ACTIVE]).values()}
    for fact in facts:
        if fact.text == NO_WORDS:
            raise MemskillsError(f"{fact.id} was purged, which cannot be undone. Nothing was restored.")
        if fact.status not in (FORGOTTEN, SUPERSEDED) or fact.text in held:
            raise MemskillsError(f"“{shorten(fact.text, 80)}” is in the memory already, so nothing was restored.")


def _put_back(change: Change, fact: Fact, copies: list[Fact], is_proposal: bool) -> Fact:
    """A line in a tracked file, a document or the user's store may only have been hidden."""
    hidden = [copy for copy in copies if copy.status == ACTIVE and copy.id == fact.id]
    for copy in (copy for copy in copies if copy not in hidden):
        change.take(copy)
    if fact.over and len(hidden) == 1:  # a private change to a tracked line, which it had not reached
        return change.put(fact, ACTIVE)
    return hidden[0] if hidden else change.put(fact, PENDING if is_proposal else ACTIVE)


def _take_its_place_again(index: Index, change: Change, fact: Fact) -> None:
    """What it had corrected came back when it was undone, or with an editor's old buffer."""
    for old in (old for old_id in fact.replaces for old in index.with_id(old_id)):
        if old.status == fact.status == ACTIVE:
            change.supersede(old, fact)


def _part_from_successors(index: Index, change: Change, ids: set[str]) -> list[str]:
    """From now on they are two facts, which neither a correction nor a purge takes together. Returns warnings."""
    successors = {fact for old in ids for fact in index.replacing(old) if fact.id not in ids and fact.status != PENDING}
    for fact in (fact for fact in successors if not fact.is_tracked):
        change.reword(fact, format_bullet(replace(fact, replaces=tuple(set(fact.replaces) - ids))))
    return [
        f"“{fact.text}” had replaced it, and holds too. If it should not: `memskills forget {fact.id}`"
        for fact in successors
        if fact.status == ACTIVE
    ]
