"""Where the last sessions left off. A recap is private, and never a fact."""

from collections.abc import Callable

from memory_skills.lean import NamedTuple
from memory_skills.recall.index import Excerpt
from memory_skills.recall.retired import Retired
from memory_skills.store.cache import read_entry, write_entry
from memory_skills.store.facts import moment_of
from memory_skills.store.files import read_json
from memory_skills.store.layout import Layout

RECAPS = "recaps"
_KEPT = 5


class Sitting(NamedTuple):
    """A session, and whom it was said to."""

    session: str
    host: str = ""
    model: str = ""


class Recap(NamedTuple):
    session: str
    branch: str
    time: str
    parts: list[list[str]]  # label, role, time and text; none if no work was asked for


def read_recaps(layout: Layout) -> list[Recap]:
    """Newest first."""
    return [Recap(*fields) for fields in read_entry(layout, RECAPS).get("recaps", [])]


def recaps_due(layout: Layout) -> list[Sitting]:
    """The last sessions that have gone on since their recap."""
    return [Sitting(*fields) for fields in read_entry(layout, RECAPS).get("due", [])]


def mark_recaps_due(layout: Layout, sittings: list[Sitting]) -> None:
    last = dict.fromkeys(reversed(recaps_due(layout) + sittings))
    _write(layout, read_recaps(layout), list(last)[:_KEPT][::-1])


def save_recaps(layout: Layout, new: list[Recap]) -> None:
    if not new:
        return
    recaps = {recap.session: recap for recap in read_recaps(layout)}
    for recap in (recap for recap in new if recap.parts):
        earlier = recaps[recap.session].branch if recap.session in recaps else layout.read_branch()
        branch = read_json(layout.session_file(recap.session)).get("branch") or earlier
        recaps[recap.session] = recap._replace(branch=branch)
    newest = sorted(recaps.values(), key=lambda recap: moment_of(recap.time), reverse=True)[:_KEPT]
    done = {recap.session for recap in new}
    _write(layout, newest, [sitting for sitting in recaps_due(layout) if sitting.session not in done])


def scrub_recaps(layout: Layout, reveals: Callable[[str], bool]) -> None:
    recaps = [r._replace(parts=[part for part in r.parts if not reveals(part[-1])]) for r in read_recaps(layout)]
    _write(layout, recaps, recaps_due(layout))


def _write(layout: Layout, recaps: list[Recap], due: list[Sitting]) -> None:
    write_entry(layout, RECAPS, {"recaps": recaps, "due": due})


def lines_of(recap: Recap, retired: Retired) -> list[str]:
    """Without what has since been forgotten or corrected."""
    return [
        f"{label}: {text}"
        for label, role, time, text in recap.parts
        if not retired.behind(Excerpt(0, recap.session, time, role, "", text, 0))
    ]
