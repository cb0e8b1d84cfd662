"""The queue of what waits for the user's approval."""

from starlette.responses import Response

from memory_skills.apps.web.visit import Visit
from memory_skills.errors import ConflictError, MemskillsError
from memory_skills.text.plain import plural
from memory_skills.values import PENDING, Fact

_SHOWN = 200


def queue(visit: Visit) -> Response:
    pending = visit.memory.pending()
    drafts = visit.memory.pending_skills()
    return visit.page("review.html", entries=pending[:_SHOWN], more=len(pending[_SHOWN:]), drafts=drafts)


def decide_skill(visit: Visit) -> Response:
    if (verdict := visit.form.get("verdict")) not in ("approve", "reject"):
        raise MemskillsError("Choose Approve or Reject.")
    visit.before_change()
    if verdict == "reject":
        return visit.done(f"Rejected the draft of {visit.memory.reject_skill(visit.id).name}.", "/review")
    return visit.done(f"Wrote the skill {visit.memory.approve_skill(visit.id).name}.", "/review")


def decide(visit: Visit) -> Response:
    facts, verdict = visit.selected, visit.form.get("verdict")
    if not facts or verdict not in ("approve", "reject"):
        raise MemskillsError("Select at least one, then choose Approve or Reject.")
    visit.before_change()
    if verdict == "reject":
        rejected = visit.memory.reject(facts)
        return visit.done(f"Rejected {plural(len(rejected), 'proposal')}.", "/review", facts=facts)
    approved = visit.memory.approve(facts)
    return visit.done(f"Approved {plural(len(approved), 'proposal')}.", "/review", facts=facts)


def reword_form(visit: Visit) -> Response:
    fact = visit.memory.why(visit.id).fact
    return _form(visit, fact, fact.text)


def reword(visit: Visit) -> Response:
    shown, text = visit.shown, visit.form.get("text", "")
    visit.before_change()
    try:
        visit.memory.approve([shown], wording=text)
    except ConflictError as error:
        # The message shows what is new about it, so a second try is an informed one.
        current = error.current or shown
        return _form(visit, current if current.status == PENDING else shown, text, 409, str(error))
    except MemskillsError as error:
        return _form(visit, shown, text, 400, str(error))
    return visit.done("Approved in your words.", "/review", facts=[shown])


def _form(visit: Visit, fact: Fact, text: str, status: int = 200, error: str = "") -> Response:
    return visit.page("reword.html", status, fact=fact, text=text, error=error, is_stale=status == 409)
