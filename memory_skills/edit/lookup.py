"""Finding the fact that a request names: by its id, or as someone last saw it."""

from difflib import get_close_matches

from memory_skills.errors import ConflictError, NotFoundError
from memory_skills.learn.known import latest
from memory_skills.recall.index import Index
from memory_skills.store.facts import ACTIVE, FORGOTTEN, PENDING, Fact, new_id
from memory_skills.text.plain import one_line, shorten


def find(index: Index, wanted: str | Fact) -> Fact:
    """A `Fact` has to stand as it was read, so that nobody changes or approves words that they have not seen."""
    if isinstance(wanted, str):
        if fact := _with_id(index, one_line(wanted)):
            return fact
        raise NotFoundError(f"No fact has the id {wanted!r}. `memskills list` and `memskills search` show the ids.")
    fact = _with_id(index, wanted.id)
    if fact and _what_is_seen(fact) == _what_is_seen(wanted):
        return fact
    current = latest(index, fact) if fact else _in_its_place(index, wanted)
    outcome = f"It now reads “{shorten(current.text, 200)}” ({current.status})." if current else "It is gone."
    raise ConflictError(
        f"“{shorten(wanted.text, 80)}” has changed since it was read, so nothing was done. {outcome}", current
    )


def find_any(index: Index, wanted: str | Fact) -> Fact:
    """Even if it was forgotten."""
    fact_id = wanted.id if isinstance(wanted, Fact) else one_line(wanted)
    gone = index.with_id(fact_id) if not _with_id(index, fact_id) else []
    is_seen_so = not isinstance(wanted, Fact) or wanted.status == FORGOTTEN
    return gone[0] if gone and is_seen_so else find(index, wanted)


def _with_id(index: Index, fact_id: str) -> Fact | None:
    return next((fact for fact in index.with_id(fact_id) if fact.status != FORGOTTEN), None)


def _what_is_seen(fact: Fact) -> tuple[object, ...]:
    return fact.text, fact.tags, fact.category, fact.status, fact.scope, fact.replaces


def standing(index: Index, proposal: Fact) -> list[Fact]:
    """What a proposal would replace today: what it corrects may have been corrected since."""
    meant = (latest(index, old) for old_id in proposal.replaces for old in index.with_id(old_id))
    return list(dict.fromkeys(old for old in meant if old and old.status in (ACTIVE, PENDING)))


def _in_its_place(index: Index, gone: Fact) -> Fact | None:
    """A bullet that was typed without an id gets another when it is reworded in an editor."""
    if gone.id != new_id(gone.text):
        return None
    typed = {fact.text: fact for fact in index.facts(ACTIVE, gone.category) if fact.id == new_id(fact.text)}
    return next((typed[text] for text in get_close_matches(gone.text, typed, 1)), None)
