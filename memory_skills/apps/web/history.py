"""The memory's commits: what each did to which facts, its diff, and undo."""

import re
from collections import Counter
from dataclasses import dataclass

from starlette.responses import Response

from memory_skills.apps.web.visit import Visit
from memory_skills.text.plain import plural, shorten, visible
from memory_skills.values import ACTIVE, MARKER, PENDING, PROCEDURES, Commit, parse_bullet

_PAGE = 20
_LINES_IN_LIST, _LINES_ALONE = 14, 3000
_PAST = {
    "Learn": "Learned", "Edit": "Edited", "Forget": "Deleted", "Name": "Named", "Pin": "Pinned", "Unpin": "Unpinned",
    "Write": "Wrote", "Reject": "Rejected", "Hold for review": "Proposed", "File as past": "Outdated",
    "Unshare": "Unshared", "Propose skill": "Proposed", "Approve skill": "Approved", "Reject skill": "Rejected",
    "Edit skill": "Edited", "Remove skill": "Deleted",
}  # fmt: skip

_LONGEST_LINE = 5000


def commits(visit: Visit) -> Response:
    found = visit.memory.log(_PAGE + 1, patch=True, start=visit.form.get("start") or None)
    return _page(visit, found[:_PAGE], _LINES_IN_LIST, found[_PAGE].id if found[_PAGE:] else "")


def one_commit(visit: Visit) -> Response:
    return _page(visit, visit.memory.log(1, patch=True, start=visit.id), _LINES_ALONE, "")


def undo(visit: Visit) -> Response:
    visit.before_change()
    commit = visit.memory.undo(visit.id)
    text = "Redone." if commit.subject.startswith("Undo ") else f"Undone: {_title(commit)}."
    return visit.done(text, visit.back_for(None), rows=visit.form.get("rows", "").split(), is_redo=True)


def _page(visit: Visit, found: list[Commit], lines: int, older: str) -> Response:
    entries = [(commit, _title(commit), _changes(commit), _read_diff(commit.patch, lines)) for commit in found]
    return visit.page("history.html", entries=entries, older=older, is_alone=lines == _LINES_ALONE)


def _changes(commit: Commit) -> list[tuple[str, str]]:
    if commit.subject.startswith("Undo "):  # whose message names no facts
        before, after = (_holding(commit.patch, is_added=is_added) for is_added in (False, True))
        back = [("Restored", text) for text in after if text not in before]
        return back + [("Removed", text) for text in before if text not in after]
    return [(_PAST.get(verb, f"{verb}d"), text) for verb, text in commit.changes]


def _holding(patch: str, *, is_added: bool) -> list[str]:
    """The active and pending facts on the lines that the patch adds, or takes away."""
    sign = "+" if is_added else "-"
    bullets = ((name, line[1:]) for name, lines in _changed_lines(patch) for line in lines if line[0] == sign)
    facts = (
        parse_bullet(bullet, name) for name, bullet in bullets if re.match(MARKER, bullet) and PROCEDURES not in name
    )
    return [fact.text for fact in facts if fact.status in (ACTIVE, PENDING)]


def _title(commit: Commit) -> str:
    """Such as "Learned 2 facts, replaced 1". The facts themselves are listed below it."""
    counts = Counter(verb for verb, _ in _changes(commit)).most_common()
    rest = commit.body.rpartition("\n")[2]
    if commit.subject.startswith("Undo ") and counts:
        return "Undid a change"
    if not counts or rest.startswith("and ") or commit.subject == "Edit by hand":
        return commit.subject
    (verb, count), *others = counts
    what = plural(count, "proposal" if verb in ("Approved", "Rejected") else "fact")
    what = plural(count, "skill") if commit.changes[0][0].endswith(" skill") else what
    return ", ".join([f"{verb} {what}", *(f"{verb.lower()} {count}" for verb, count in others)])


@dataclass(frozen=True)
class Line:
    is_added: bool
    text: str
    comment: str  # the bullet's id and tags, which are set more quietly
    is_keywords: bool


@dataclass(frozen=True)
class Diff:
    files: dict[str, list[Line]]
    left_out: int


def _read_diff(patch: str, limit: int) -> Diff:
    """The first `limit` lines that changed. Facts come before keywords, which follow from them."""
    changed = [(name, line) for name, lines in _changed_lines(patch) for line in lines if line[1:].strip()]
    changed.sort(key=lambda pair: _is_keywords(pair[1]))
    files: dict[str, list[Line]] = {}
    for name, line in changed[:limit]:
        text, opening, rest = visible(shorten(line[1:].rstrip().removeprefix("- "), _LONGEST_LINE)).partition(" <!--")
        files.setdefault(name, []).append(Line(line[0] == "+", text, opening + rest, _is_keywords(line)))
    return Diff(files, len(changed[limit:]))


def _changed_lines(patch: str) -> list[tuple[str, list[str]]]:
    files = []
    for piece in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, _, hunks = piece.partition("\n@@")
        name = header.partition("\n")[0].rpartition(" b/")[2]
        # git takes a file that was saved as UTF-16 for binary.
        lines = ["+(changed, in an encoding that git cannot compare)"] if "\nBinary files " in header else []
        files.append((visible(name), lines + [line for line in hunks.split("\n")[1:] if line[:1] in ("+", "-")]))
    return files


def _is_keywords(line: str) -> bool:
    return line.startswith(("description:", "| ["), 1)
