"""Which facts go into the repository's tracked files, and writing them there."""

import re
from pathlib import Path

from memory_skills.store import topics
from memory_skills.store.change import Change
from memory_skills.store.description import refresh_description
from memory_skills.store.facts import ACTIVE, PENDING, SUPERSEDED, Fact, format_bullet, new_id, now, parse_bullet
from memory_skills.store.files import Json, read_bytes, read_json, write_atomically, write_json
from memory_skills.store.git import project_git
from memory_skills.store.history import REVIVED
from memory_skills.store.layout import (
    FORGOTTEN_FILE,
    TRACKED,
    Layout,
    holds_superseded,
    is_document,
    skill_file,
    superseded_file,
    unprefixed,
)
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.merging import merged_files
from memory_skills.store.overlay import facts_in, standing_facts
from memory_skills.store.restore import skeleton
from memory_skills.store.store import Store
from memory_skills.store.tracked import on_any_branch, read_trail
from memory_skills.text.plain import digest

LOCAL_PATH = (
    r"(?i)(?<![\w.:/-])(?:~\w*[/\\]|\$HOME|%USERPROFILE%|[a-z]:[/\\]|file://"
    r"|/(?:home|users|root|tmp|private|mnt|media|volumes)/)"
)
_SHARED_EXTRAS = ("speaker", "pin", "always", "ends", "doubts")
_CONFLICT = r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)"
# One new fact is a one-line diff, so the keywords wait for a larger change.
_KEYWORDS_FROM = 4
SHARED_PATHS = ".agents/skills/memory-*"


def is_shareable(layout: Layout, fact: Fact) -> bool:
    said = " ".join([fact.text, *fact.tags])
    is_local = re.search(LOCAL_PATH, said) or any(
        f"{path}" in said for path in (layout.root, Path.home()) if len(path.parts) > 2
    )
    return not is_local and not fact.extra("note")  # that is from an agent's personal memory


def as_shared(fact: Fact) -> Fact:
    return fact._replace(extras=tuple(pair for pair in fact.extras if pair[0] in _SHARED_EXTRAS))


def publish(store: Store) -> int:
    """Bring this worktree's tracked files up to date, and count the facts that changed. The caller is `writing`."""
    layout = store.layout
    if not layout.shared or layout.has_foreign_links():
        return 0
    names = [unprefixed(name) for name in layout.trusted_tracked_files() if not is_document(name)]
    files = {name: _healed(layout, name) for name in names}
    there = [fact for name, file in files.items() for fact in file.facts(name)]
    own = [
        fact
        for name in (FORGOTTEN_FILE, *layout.skill_files())
        if not is_document(name)
        for fact in facts_in(layout, name)
    ]
    present = {fact.id for fact in there}
    trail = read_trail(layout, present)
    forgotten = trail.deleted | {fact.id for fact in own if fact.file == FORGOTTEN_FILE}
    # A private copy stays behind, so that no switch of branches can lose the fact.
    unknown = {fact.id for fact in own} - present - trail.committed - forgotten
    elsewhere = unknown & on_any_branch(layout) if unknown else set()
    unknown -= elsewhere | _withheld(layout, present | trail.committed)
    # A correction that waits on another branch must not take the old fact from this one.
    waiting = {old for fact in own if fact.id in elsewhere for old in fact.replaces}
    past = {fact.id for fact in own if fact.status == SUPERSEDED} - waiting
    past |= {fact.id for fact in there if fact.status == SUPERSEDED}
    newly_past = (present & past) - forgotten - {fact.id for fact in there if holds_superseded(fact.file)}
    removed = [fact for fact in there if fact.id in forgotten or (fact.status == ACTIVE and fact.id in past)]
    added = [
        fact
        for fact in own
        if (fact.id in unknown and f"memory-{fact.category}" in layout.shared and is_shareable(layout, fact))
        or (fact.id in newly_past and fact.status == SUPERSEDED)
    ]
    _edit(files, removed + _repeats(there), added)
    save_tracked(layout.tracked_skills, files, is_large=len(added) >= _KEYWORDS_FROM or bool(forgotten & present))
    _note_written(layout, {fact.id for fact in added})
    if untracked := project_git(
        layout.checkout, "ls-files", "--others", "--exclude-standard", "--", SHARED_PATHS
    ).split():
        store.warnings.append(f"To share these too, `git add` them: {', '.join(untracked[:20])}")
    return len({fact.id for fact in added + removed})


def _written(layout: Layout) -> tuple[Path, Json, str]:
    """The note of what was written, its content, and a mark that changes when git may have taken lines away."""
    path, log = layout.state / "written.json", project_git(layout.checkout, "reflog", "--format=%gs", "HEAD")
    moves = [line for line in log.splitlines() if not line.startswith("commit")]
    return path, read_json(path), digest(str(layout.checkout), *moves)


def _note_written(layout: Layout, ids: set[str]) -> None:
    path, saved, mark = _written(layout)
    if ids:
        write_json(
            path, saved | {"mark": mark, "ids": sorted(ids.union(saved["ids"] if saved.get("mark") == mark else []))}
        )


def _withheld(layout: Layout, present: set[str]) -> set[str]:
    """A line that someone took out again before committing stays private for good."""
    path, saved, mark = _written(layout)
    withheld = set(saved.get("withheld", []))
    if saved.get("mark") == mark and (taken := set(saved["ids"]) - present - withheld):
        write_json(path, saved | {"withheld": sorted(withheld := withheld | taken)})
    return withheld


def revive(store: Store) -> None:
    """After an `undo`, what the tracked files still retire comes back under a new id. The caller is `writing`."""
    layout, change = store.layout, Change(subject=REVIVED)
    own = [name for name in layout.skill_files() if not is_document(name)]
    standing = standing_facts(layout, [FORGOTTEN_FILE, *own, *layout.trusted_tracked_files()])
    active = {fact.id for facts in standing.values() for fact in facts if fact.status in (ACTIVE, PENDING)}
    patch = store.history.log(1, patch=True)[0].patch
    retiring = (part for part in patch.split("diff --git ") if re.match(r"\S*(?:forgotten|superseded)\.md", part))
    lines = [line for part in retiring for line in part.splitlines() if line[1:3] == "- "]
    undone = {
        fact.id: fact for line in lines if (fact := parse_bullet(line[1:], "")).id not in active and line[0] == "-"
    }
    still = {fact.id for name in (FORGOTTEN_FILE, *own) for fact in facts_in(layout, name) if fact.status != ACTIVE}
    categories = {fact.id: fact.category for facts in standing.values() for fact in facts}
    for fact in (fact for fact in undone.values() if fact.id not in still and not fact.extra("was")):
        again = fact._replace(
            id=new_id(fact.id, now()), until="", replaces=(), category=categories.get(fact.id, fact.category)
        )
        change.tell("Learn", change.put(as_shared(again), ACTIVE))
    store.apply(change)


def _repeats(facts: list[Fact]) -> list[Fact]:
    """Two clones may have moved one fact to two topics. Every clone keeps the same line, which will not move again."""
    ranked = sorted(facts, key=lambda fact: (fact.file.endswith("/SKILL.md"), fact.file), reverse=True)
    first = {(fact.id, fact.text, fact.status): fact for fact in ranked}
    return [fact for fact in facts if first[fact.id, fact.text, fact.status] != fact]


def _edit(files: dict[str, MarkdownFile], removed: list[Fact], added: list[Fact]) -> None:
    new: dict[str, list[str]] = {}
    for fact in sorted(added, key=lambda fact: fact.moment):
        files.setdefault(skill_file(fact.category), MarkdownFile(skeleton(skill_file(fact.category))))
        name = (skill_file if fact.status == ACTIVE else superseded_file)(fact.category)
        new.setdefault(name, []).append(format_bullet(as_shared(fact)))
    for name in {*new, *(fact.file for fact in removed)}:
        file = files.setdefault(name, MarkdownFile(skeleton(name)))
        file.edit({fact.bullet for fact in removed if fact.file == name}, new.get(name, []))


def save_tracked(skills: Path, files: dict[str, MarkdownFile], *, is_large: bool) -> None:
    moved = topics.fit(files, set(files) if is_large else ())
    for name, file in sorted(files.items(), key=lambda pair: pair[0].endswith("/SKILL.md")):
        if name.endswith("/SKILL.md") and (is_large or name in moved):
            refresh_description(file, name)
        if file.to_bytes() != read_bytes(skills / name):
            write_atomically(skills / name, file.to_bytes(), private=False)


def _healed(layout: Layout, name: str) -> MarkdownFile:
    """After a merge that ran without our driver."""
    file = MarkdownFile.read(layout.path(TRACKED + name))
    if not re.search(_CONFLICT, file.text):
        return file
    ours, theirs = ({name: re.sub(_CONFLICT, side, file.text).encode("utf-8", "replace")} for side in (r"\1", r"\2"))
    # Against no base both sides are kept. The history then says which lines were deleted.
    return MarkdownFile(merged_files({}, ours, theirs)[name])
