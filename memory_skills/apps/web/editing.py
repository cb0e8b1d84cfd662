"""Changing one fact or a selection, each as one change. A form that is refused comes back with what was typed."""

import re
from dataclasses import astuple, dataclass
from datetime import date

from starlette.responses import Response

from memory_skills.apps.web.shown import retyped_as
from memory_skills.apps.web.visit import Visit
from memory_skills.errors import ConflictError, MemskillsError
from memory_skills.text.plain import plural
from memory_skills.text.secrets import MASK
from memory_skills.values import ACTIVE, CATEGORIES, FORGOTTEN, PENDING, SUPERSEDED, Fact, ended_on

_SCOPES = {"project": "this project", "user": "all projects"}
# The page never writes a file that the repository tracks.
_FOR_THE_TEAM = "Your team gets this once you run `memskills consolidate` and commit."


@dataclass(frozen=True)
class Draft:
    text: str
    tags: str
    category: str
    scope: str

    @classmethod
    def typed(cls, visit: Visit) -> "Draft":
        return cls(*(visit.form.get(name, "") for name in ("text", "tags", "category", "scope")))

    @classmethod
    def of(cls, fact: Fact) -> "Draft":
        return cls(fact.text, ", ".join(fact.tags), fact.category, fact.scope)

    def rebased(self, shown: Fact, current: Fact) -> "Draft":
        """A field that the user did not touch takes the value that it has now."""
        fields = zip(astuple(self), astuple(Draft.of(shown)), astuple(Draft.of(current)), strict=True)
        return Draft(*(now if typed == then else typed for typed, then, now in fields))

    @property
    def tag_list(self) -> list[str]:
        return [tag.strip() for tag in re.split("[,、，]", self.tags) if tag.strip()]


def add_form(visit: Visit) -> Response:
    return _form(visit, None, Draft.typed(visit))


def add(visit: Visit) -> Response:
    draft = Draft.typed(visit)
    visit.before_change()
    try:
        if doomed := visit.memory.would_forget(draft.text):
            return visit.page("forget.html", facts=doomed, draft=draft)
        fact = visit.memory.add(draft.text, draft.category or None, draft.tag_list, scope=draft.scope or None)
    except MemskillsError as error:
        return _form(visit, None, draft, 400, str(error))
    if fact.status == PENDING:
        return visit.done("It is not clear which fact you mean, so nothing was changed. Choose here.", "/review")
    if fact.status == FORGOTTEN:  # it was learned in the moment since we asked
        return visit.done("Deleted:", "/", quotes=[fact.text])
    chain = visit.memory.why(fact.id).chain if fact.replaces else []
    replaced = [f"It replaces: {old.text}" for old in chain if old.id in fact.replaces]
    return visit.done(f"Remembered in {fact.category}.", "/", _masked(draft, fact), quotes=replaced, facts=[fact])


def edit_form(visit: Visit) -> Response:
    fact, caution = _as_it_stands(visit)
    if fact.status == FORGOTTEN:
        raise ConflictError(f"“{fact.text}” has been deleted meanwhile. To get it back: `memskills restore`.")
    return _form(visit, fact, Draft.of(fact), error=caution)


def edit(visit: Visit) -> Response:
    shown, draft = visit.shown, Draft.typed(visit)
    # A tag may hold a comma, and must not be split unless the field was touched.
    tags = shown.tags if draft.tags == Draft.of(shown).tags else draft.tag_list
    visit.before_change()
    try:
        fact = visit.memory.update(shown, draft.text, draft.category or None, tags, scope=draft.scope or None)
    except ConflictError as error:
        current = error.current or retyped_as(visit.memory, shown)
        draft = draft.rebased(shown, current) if current else draft
        return visit.page("conflict.html", 409, shown=shown, current=current, draft=draft)
    except MemskillsError as error:
        return _form(visit, shown, draft, 400, str(error))
    return visit.done("Saved.", visit.back_for(fact), _masked(draft, fact) + _if_shared([shown]), facts=[fact, shown])


def pin(visit: Visit) -> Response:
    visit.before_change()
    shown = visit.shown
    fact = visit.memory.pin(shown, pinned=bool(visit.form.get("pinned")))
    return visit.done(_pinned(visit, fact) if fact.is_pinned else "Unpinned.", visit.back_for(fact), facts=[fact])


def _pinned(visit: Visit, fact: Fact) -> str:
    if fact.id in visit.memory.brief().ids:
        return "Pinned: it now opens every session."
    if ended_on(fact, date.today()):
        return "Pinned, but it has ended, so it opens no session. Edit it if it still holds."
    return "Pinned, but it is not in the brief, which is full or has a later word on this. Preview shows what is."


def delete_form(visit: Visit) -> Response:
    fact, caution = _as_it_stands(visit)
    return visit.page("delete.html", fact=fact, error=caution)


def delete(visit: Visit) -> Response:
    shown = visit.shown
    if visit.form.get("purge"):
        elsewhere = visit.memory.purge(shown).elsewhere
        text = "Erased from every file of memskills." + " It may still be in:" * bool(elsewhere)
        return visit.done(text, visit.back_for(None), elsewhere)
    visit.before_change()
    visit.memory.forget(shown)
    return visit.done("Deleted.", visit.back_for(None), _if_shared([shown]), facts=[shown])


def _as_it_stands(visit: Visit) -> tuple[Fact, str]:
    """The list that was clicked may be older than a correction. Returns the fact, and what to say about that."""
    found = visit.memory.why(visit.id)
    fact = found.fact
    if fact.status not in (SUPERSEDED, FORGOTTEN) or visit.form.get("seen") == fact.status:
        return fact, ""
    if fact.status == FORGOTTEN:
        current = retyped_as(visit.memory, fact)
    elif not (current := next((link for link in reversed(found.chain) if link.status == ACTIVE), None)):
        raise ConflictError(f"“{fact.text}” no longer holds.")
    caution = f"“{fact.text}” has been corrected meanwhile. This is the version that holds now."
    return (current, caution) if current else (fact, "")


def _form(visit: Visit, fact: Fact | None, draft: Draft, status: int = 200, error: str = "") -> Response:
    return visit.page("edit.html", status, fact=fact, draft=draft, error=error)


def _masked(draft: Draft, fact: Fact) -> list[str]:
    return ["It held a secret, which was masked."] if fact.text.count(MASK) > draft.text.count(MASK) else []


def change_selection(visit: Visit) -> Response:
    facts, verb = visit.selected, visit.form.get("verb", "")
    if not facts or verb not in _VERBS:
        raise MemskillsError("Select at least one fact, then choose what to do.")
    visit.before_change()
    return _VERBS[verb](visit, facts)


def _delete_selected(visit: Visit, facts: list[Fact]) -> Response:
    visit.memory.forget_many(facts)
    return visit.done(f"Deleted {_count(facts)}.", visit.back_for(None), _if_shared(facts), facts=facts)


def _move_selected(visit: Visit, facts: list[Fact]) -> Response:
    if not (place := visit.form.get("to")):
        return visit.page("move.html", facts=facts)
    if place not in (*CATEGORIES, *_SCOPES):
        raise MemskillsError("Choose a category or a scope to move them to.")
    moved = visit.memory.move_many(facts, *((None, place) if place in _SCOPES else (place, None)))
    others = [fact for fact in facts if place not in (fact.category, fact.scope)]
    text = f"Moved {_count(others)} to {_SCOPES.get(place, place)}." if others else "Nothing had to be moved."
    return visit.done(text, visit.back_for(moved[0]), _if_shared(facts), facts=[*moved, *facts])


def _share_selected(visit: Visit, facts: list[Fact]) -> Response:
    shared = visit.memory.share(facts)
    details = [_FOR_THE_TEAM] if visit.memory.has_team else []
    return visit.done(f"Marked {_count(shared)} to share.", visit.back_for(shared[0]), details, facts=[*shared, *facts])


def _unshare_selected(visit: Visit, facts: list[Fact]) -> Response:
    kept = visit.memory.share(facts, shared=False)
    text = f"Marked {_count(kept)} as private."
    return visit.done(text, visit.back_for(kept[0]), _if_shared(facts), facts=[*kept, *facts])


def _restore_selected(visit: Visit, facts: list[Fact]) -> Response:
    restored = visit.memory.restore(facts)
    waiting = [fact for fact in restored if fact.status == PENDING]
    details = ["What you had rejected waits in `memskills review` again."] if waiting else []
    return visit.done(f"Restored {_count(restored)}.", visit.back_for(restored[0]), details, facts=[*restored, *facts])


def _if_shared(facts: list[Fact]) -> list[str]:
    return [_FOR_THE_TEAM] if any(fact.is_tracked for fact in facts) else []


def _count(facts: list[Fact]) -> str:
    return plural(len(facts), "fact")


_VERBS = {
    "delete": _delete_selected,
    "move": _move_selected,
    "share": _share_selected,
    "unshare": _unshare_selected,
    "restore": _restore_selected,
}
