"""Adding, editing, pinning and deleting. A form that is refused comes back with what was typed."""

import re
from dataclasses import astuple, dataclass
from datetime import date

from starlette.responses import Response

from memory_skills.apps.web.retyped import retyped_as
from memory_skills.apps.web.selection import if_shared
from memory_skills.apps.web.shown import from_shown
from memory_skills.apps.web.visit import Visit
from memory_skills.errors import ConflictError, MemskillsError
from memory_skills.text.secrets import MASK
from memory_skills.values import ACTIVE, FORGOTTEN, PENDING, SUPERSEDED, Fact, ended_on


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
    shown, draft = from_shown(visit.form.get("shown")), Draft.typed(visit)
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
    return visit.done("Saved.", visit.back_for(fact), _masked(draft, fact) + if_shared([shown]), facts=[fact, shown])


def pin(visit: Visit) -> Response:
    visit.before_change()
    shown = from_shown(visit.form.get("shown"))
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
    shown = from_shown(visit.form.get("shown"))
    if visit.form.get("purge"):
        elsewhere = visit.memory.purge(shown).elsewhere
        text = "Erased from every file of memskills." + " It may still be in:" * bool(elsewhere)
        return visit.done(text, visit.back_for(None), elsewhere)
    visit.before_change()
    visit.memory.forget(shown)
    return visit.done("Deleted.", visit.back_for(None), if_shared([shown]), facts=[shown])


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
