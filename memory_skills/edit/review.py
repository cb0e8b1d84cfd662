"""Approving and rejecting what an agent proposed."""

from collections.abc import Iterator, Sequence

from memory_skills.edit.add import check_guidance, drafted
from memory_skills.edit.forget import forget
from memory_skills.edit.lookup import find, standing
from memory_skills.errors import ConflictError, MemskillsError
from memory_skills.lean import replace
from memory_skills.learn.apply import apply, offer_of
from memory_skills.learn.known import Known, repeats, with_known
from memory_skills.learn.notes import as_add
from memory_skills.learn.operations import Add, Confirm, Operation, Retract, Revise
from memory_skills.learn.scope import names_the_project
from memory_skills.learn.trust import contradicted
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import with_index
from memory_skills.store.bullets import format_bullet
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, PENDING, Fact, Note, Question
from memory_skills.store.store import LOCK_SECONDS, Store


def approve(
    store: Store, shown: Sequence[str | Fact], wording: str | None = None, timeout: float = LOCK_SECONDS
) -> list[Fact]:
    """Make the facts active, as one commit. `wording` is the user's own for a single one.

    One that contradicts a fact which was not shown with it stays pending, and shows that from now on.
    """
    settled: dict[Fact, str] = {}  # each proposal, and the id under which its outcome is found
    contested: dict[Fact, list[Fact]] = {}

    def operations(known: Known) -> Iterator[Operation]:
        for fact in _still_pending(known.index, shown):
            if isinstance(fact, Question) and fact.forgets:
                settled[fact] = ""
                target = known.get(fact.forgets)
                yield from [Retract(target)] if target and target.status == ACTIVE else []
                continue
            old, new = standing(known.index, fact), _as_approved(store, known, fact, wording)
            if rival := next((other for other in settled if _are_rivals(known, fact, other)), None):
                store.warnings.append(f"“{fact.text}” was not approved: it is a rival of “{rival.text}”")
            elif unseen := [other for other in contradicted(new.fact, known) if other.id not in {o.id for o in old}]:
                contested[fact] = unseen
            else:
                settled[fact] = new.fact.id
                yield from _approval(known, fact, old, new)

    with store.writing(timeout):
        plan = with_known(store.layout, lambda known: apply(operations(known), known, is_direct=True))
        for fact in settled:
            plan.change.take(fact)
        conflicts = [_note_conflict(plan.change, fact, others) for fact, others in contested.items()]
        plan.change.subject = f"Approve {len(settled)} proposals" if len(settled) > 1 else ""
        store.apply(plan.change)
    if conflicts and not settled:
        raise ConflictError(
            " ".join(conflicts), with_index(store.layout, lambda index: find(index, next(iter(contested)).id))
        )
    store.warnings += conflicts
    return [plan.outcomes.get(key, fact) for fact, key in settled.items()]


def _approval(known: Known, proposal: Fact, old: list[Fact], new: Add) -> Iterator[Operation]:
    twins = (fact for fact in known.closest(new.fact.text) if fact.status == ACTIVE and repeats(new.fact, fact))
    if twin := next(twins, None):
        yield Confirm(twin, new)
        yield from [Revise((twin, *old), (Add(twin),))] if set(old) - {twin} else []
    else:
        yield Revise((proposal, *old), (new,))


def _are_rivals(known: Known, one: Fact, other: Fact) -> bool:
    """Readings of one remark, or corrections of one fact."""
    ours, theirs = (
        {fact.id, offer_of(fact), *(old.id for old in standing(known.index, fact))} for fact in (one, other)
    )
    return bool(ours & theirs - {""})


def _note_conflict(change: Change, fact: Fact, others: list[Fact]) -> str:
    change.reword(fact, format_bullet(replace(fact, replaces=(*fact.replaces, *(other.id for other in others)))))
    change.tell("Hold for review", fact)
    return f"“{fact.text}” contradicts “{others[0].text}” It stays pending; approve it again to replace that."


def _as_approved(store: Store, known: Known, fact: Fact, wording: str | None) -> Add:
    """Approved, it is the user's word, which an agent cannot change unasked. It stays in its scope."""
    corrects_users = any(old.scope == "user" for old in standing(known.index, fact)) and not names_the_project(fact)
    fact = replace(fact, wanted_scope=fact.wanted_scope or ("user" if corrects_users else "project"))
    fact = replace(fact, origin="user", status=ACTIVE)
    if wording is None or (own := drafted(wording, fact.category, None, "user")).text == fact.text:
        return Add(fact)
    check_guidance(store.layout, own.text)
    # Under its own id, so that the discarded words are not its source.
    replaces = (*fact.replaces, fact.id) if fact.is_tracked else fact.replaces  # whose line has to go
    return as_add(replace(Note.of(fact), id=own.id, text=own.text, tags=own.tags, time=own.time, replaces=replaces))


def reject(store: Store, shown: Sequence[str | Fact]) -> list[Fact]:
    return forget(store, with_index(store.layout, lambda index: _still_pending(index, shown)))


def _still_pending(index: Index, shown: Sequence[str | Fact]) -> list[Fact]:
    facts = list(dict.fromkeys(find(index, each) for each in shown))
    if others := [fact.id for fact in facts if fact.status != PENDING]:
        raise MemskillsError(f"{others[0]} is not pending, so nothing was done. `memskills review` shows what is.")
    return facts
