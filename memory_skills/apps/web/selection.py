"""Deleting, moving, sharing and restoring the facts that were selected, each as one change."""

from starlette.responses import Response

from memory_skills.apps.web.shown import from_shown
from memory_skills.apps.web.visit import Visit
from memory_skills.errors import MemskillsError
from memory_skills.text.plain import plural
from memory_skills.values import CATEGORIES, PENDING, Fact

_SCOPES = {"project": "this project", "user": "all projects"}
# The page never writes a file that the repository tracks.
_FOR_THE_TEAM = "Your team gets this once you run `memskills consolidate` and commit."


def act(visit: Visit) -> Response:
    facts, verb = [from_shown(field) for field in visit.form.getlist("shown")], visit.form.get("verb", "")
    if not facts or verb not in _VERBS:
        raise MemskillsError("Select at least one fact, then choose what to do.")
    visit.before_change()
    return _VERBS[verb](visit, facts)


def _delete(visit: Visit, facts: list[Fact]) -> Response:
    visit.memory.forget_many(facts)
    return visit.done(f"Deleted {_count(facts)}.", visit.back_for(None), if_shared(facts), facts=facts)


def _move(visit: Visit, facts: list[Fact]) -> Response:
    if not (place := visit.form.get("to")):
        return visit.page("move.html", facts=facts)
    if place not in (*CATEGORIES, *_SCOPES):
        raise MemskillsError("Choose a category or a scope to move them to.")
    moved = visit.memory.move_many(facts, *((None, place) if place in _SCOPES else (place, None)))
    others = [fact for fact in facts if place not in (fact.category, fact.scope)]
    text = f"Moved {_count(others)} to {_SCOPES.get(place, place)}." if others else "Nothing had to be moved."
    return visit.done(text, visit.back_for(moved[0]), if_shared(facts), facts=[*moved, *facts])


def _share(visit: Visit, facts: list[Fact]) -> Response:
    shared = visit.memory.share(facts)
    details = [_FOR_THE_TEAM] if visit.memory.has_team else []
    return visit.done(f"Marked {_count(shared)} to share.", visit.back_for(shared[0]), details, facts=[*shared, *facts])


def _unshare(visit: Visit, facts: list[Fact]) -> Response:
    kept = visit.memory.share(facts, shared=False)
    text = f"Marked {_count(kept)} as private."
    return visit.done(text, visit.back_for(kept[0]), if_shared(facts), facts=[*kept, *facts])


def _restore(visit: Visit, facts: list[Fact]) -> Response:
    restored = visit.memory.restore(facts)
    waiting = [fact for fact in restored if fact.status == PENDING]
    details = ["What you had rejected waits in `memskills review` again."] if waiting else []
    return visit.done(f"Restored {_count(restored)}.", visit.back_for(restored[0]), details, facts=[*restored, *facts])


def if_shared(facts: list[Fact]) -> list[str]:
    return [_FOR_THE_TEAM] if any(fact.is_tracked for fact in facts) else []


def _count(facts: list[Fact]) -> str:
    return plural(len(facts), "fact")


_VERBS = {"delete": _delete, "move": _move, "share": _share, "unshare": _unshare, "restore": _restore}
