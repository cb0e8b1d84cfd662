"""Adding, editing, pinning and deleting. A form that is refused comes back with what was typed."""

import re
from dataclasses import astuple, dataclass

from starlette.responses import Response

from memory_skills.errors import ConflictError, MemskillsError
from memory_skills.store.facts import ACTIVE, FORGOTTEN, PENDING, SUPERSEDED, Fact
from memory_skills.store.layout import TRACKED
from memory_skills.text.secrets import MASK
from memory_skills.web.shown import from_shown
from memory_skills.web.visit import Visit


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
        fact = visit.memory.add(draft.text, draft.category or None, draft.tag_list, scope=draft.scope or None)
    except MemskillsError as error:
        return _form(visit, None, draft, 400, str(error))
    if fact.status == PENDING:
        return visit.done("It is not clear which fact you mean, so nothing was changed. Choose here.", "/review")
    if fact.status == FORGOTTEN:
        return visit.done("Forgotten:", "/", [fact.text])
    chain = visit.memory.why(fact.id).chain if fact.replaces else []
    replaced = [f"It replaces: {old.text}" for old in chain if old.id in fact.replaces]
    return visit.done(f"Remembered in {fact.category}.", "/", replaced + _masked(draft, fact))


def edit_form(visit: Visit) -> Response:
    fact, caution = _as_it_stands(visit)
    return _form(visit, fact, Draft.of(fact), error=caution)


def edit(visit: Visit) -> Response:
    shown, draft = from_shown(visit.form.get("shown")), Draft.typed(visit)
    # A tag may hold a comma, and must not be split unless the field was touched.
    tags = shown.tags if draft.tags == Draft.of(shown).tags else draft.tag_list
    visit.before_change()
    try:
        fact = visit.memory.update(shown, draft.text, draft.category or None, tags, scope=draft.scope or None)
    except ConflictError as error:
        draft = draft.rebased(shown, error.current) if error.current else draft
        return visit.page("conflict.html", 409, shown=shown, current=error.current, draft=draft)
    except MemskillsError as error:
        return _form(visit, shown, draft, 400, str(error))
    return visit.done("Saved.", _back_to(visit, fact), _masked(draft, fact) + _if_shared(shown))


def pin(visit: Visit) -> Response:
    visit.before_change()
    fact = visit.memory.pin(from_shown(visit.form.get("shown")), pinned=bool(visit.form.get("pinned")))
    return visit.done("Pinned: it now opens every session." if fact.is_pinned else "Unpinned.", _back_to(visit, fact))


def delete_form(visit: Visit) -> Response:
    fact, caution = _as_it_stands(visit)
    return visit.page("delete.html", fact=fact, error=caution)


def delete(visit: Visit) -> Response:
    shown = from_shown(visit.form.get("shown"))
    if visit.form.get("purge"):
        elsewhere = visit.memory.purge(shown).elsewhere
        return visit.done("Erased from every file of memskills. It may still be in:", _back_to(visit, None), elsewhere)
    visit.before_change()
    visit.memory.forget(shown)
    return visit.done("Deleted.", _back_to(visit, None), _if_shared(shown))


def _as_it_stands(visit: Visit) -> tuple[Fact, str]:
    """The list that was clicked may be older than a correction. Returns the fact, and what to say about that."""
    found = visit.memory.why(visit.id)
    if found.fact.status != SUPERSEDED or visit.form.get("seen") == SUPERSEDED:
        return found.fact, ""
    if not (holding := [link for link in found.chain if link.status == ACTIVE]):
        raise ConflictError(f"“{found.fact.text}” no longer holds.")
    return holding[-1], f"“{found.fact.text}” has been corrected meanwhile. This is the version that holds now."


def _form(visit: Visit, fact: Fact | None, draft: Draft, status: int = 200, error: str = "") -> Response:
    return visit.page("edit.html", status, fact=fact, draft=draft, error=error)


def _masked(draft: Draft, fact: Fact) -> list[str]:
    return ["It held a secret, which was masked."] if fact.text.count(MASK) > draft.text.count(MASK) else []


def _if_shared(fact: Fact) -> list[str]:
    return (
        ["To pass it on to your team: `memskills consolidate`, then commit."] if fact.file.startswith(TRACKED) else []
    )


def _back_to(visit: Visit, fact: Fact | None) -> str:
    """A fact's own page is gone after a deletion, and has another address after a correction."""
    if not visit.back.startswith("/facts/"):
        return visit.back
    return f"/facts/{fact.id}" if fact else "/"
