"""An editor may save an old buffer over a tracked file: with lines that are private, or without a teammate's."""

from memory_skills.store.cache import read_entry, write_entry
from memory_skills.store.change import Change
from memory_skills.store.facts import ACTIVE, Fact
from memory_skills.store.filenames import is_document, unprefixed
from memory_skills.store.files import Json
from memory_skills.store.git import project_git
from memory_skills.store.hand_edits import told
from memory_skills.store.history import PUBLISHED
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.reports import leave_warnings
from memory_skills.store.store import Store
from memory_skills.store.team.publishing import Difference, save_tracked
from memory_skills.text.plain import digest


def check_team_files(store: Store, timeout: float) -> None:
    layout = store.layout
    if not layout.shared or _mark(layout) == read_entry(layout, "team-files"):
        return
    with store.writing(timeout) as layout:
        diff = Difference(layout, layout.shared)
        news = _take_out_private_lines(layout, diff) + _keep_lost_lines(store, diff)
        write_entry(layout, "team-files", _mark(layout))
    store.warnings += news
    leave_warnings(layout, news)


def _mark(layout: Layout) -> Json:
    return {"signature": digest(*layout.tracked_signatures().values())}


def _take_out_private_lines(layout: Layout, diff: Difference) -> list[str]:
    if not (strays := [line for line in diff.there if line.id in diff.never_shared]):
        return []
    for name in {line.file for line in strays}:
        diff.files[name].edit({line.bullet for line in strays if line.file == name})
    save_tracked(layout.tracked_skills, diff.files, is_large=True)
    return told("Took {} of your own out of the team's files; read their diff:", strays, "share")


def _keep_lost_lines(store: Store, diff: Difference) -> list[str]:
    """A private copy of a line that has left the files is listed as forgotten, and so can be restored."""
    layout = store.layout
    ours = {fact.id: fact for fact in diff.own}
    settled = diff.present | diff.forgotten | diff.past.keys() | diff.private
    lost = [line for line in _committed(layout) if line.status == ACTIVE and line.id not in settled]
    change = Change(subject=PUBLISHED)
    for line in (line for line in lost if line.id not in ours):
        change.put(line, ACTIVE)
    if change.add:
        store.apply(change)
    return told("Forgot {} that left the team's files:", lost, "restore")


def _committed(layout: Layout) -> list[Fact]:
    names = [unprefixed(name) for name in layout.trusted_tracked_files() if not is_document(name)]
    changed = project_git(layout.checkout, "diff", "--name-only", "HEAD", "--", ".agents/skills")
    texts = {n: project_git(layout.checkout, "show", f"HEAD:./.agents/skills/{n}") for n in names if n in changed}
    return [fact for name, text in texts.items() for fact in MarkdownFile(text.encode()).facts(name)]
