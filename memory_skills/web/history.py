"""The memory's commits as diffs, with undo."""

from starlette.responses import Response

from memory_skills.web.diffs import read_diff
from memory_skills.web.visit import Visit

_PAGE = 20
_LINES_IN_LIST, _LINES_ALONE = 14, 3000


def commits(visit: Visit) -> Response:
    found = visit.memory.log(_PAGE + 1, patch=True, start=visit.form.get("start") or None)
    changes = [(commit, read_diff(commit.patch, _LINES_IN_LIST)) for commit in found[:_PAGE]]
    return visit.page("history.html", changes=changes, older=found[_PAGE].id if found[_PAGE:] else "", is_alone=False)


def one_commit(visit: Visit) -> Response:
    (commit,) = visit.memory.log(1, patch=True, start=visit.id)
    return visit.page(
        "history.html", changes=[(commit, read_diff(commit.patch, _LINES_ALONE))], older="", is_alone=True
    )


def undo(visit: Visit) -> Response:
    visit.before_change()
    commit = visit.memory.undo(visit.id)
    # The fact whose page this is may be what was undone.
    back = "/" if visit.back.startswith("/facts/") else visit.back
    return visit.done(f"Undone: {commit.subject}", back, is_redo=True)
