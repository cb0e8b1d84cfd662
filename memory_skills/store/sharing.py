"""Sharing with a team: which facts go into the repository's tracked files, and writing them there."""

import re
import shutil
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store import topics
from memory_skills.store.description import refresh_description
from memory_skills.store.facts import ACTIVE, SUPERSEDED, Fact, format_bullet
from memory_skills.store.files import read_bytes, write_atomically
from memory_skills.store.git import is_tracked, pattern_of, project_git, set_lines
from memory_skills.store.layout import (
    FORGOTTEN,
    IMPORTED,
    TRACKED,
    Layout,
    holds_superseded,
    is_document,
    markdown_files,
    skill_file,
    superseded_file,
    unprefixed,
)
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.merging import merged_files
from memory_skills.store.overlay import facts_in
from memory_skills.store.restore import skeleton
from memory_skills.store.store import Store
from memory_skills.store.tracked import on_any_branch, read_trail

_LOCAL_PATH = (
    r"(?i)(?<![\w.:/-])(?:~\w*[/\\]|\$HOME|%USERPROFILE%|[a-z]:[/\\]|file://"
    r"|/(?:home|users|root|tmp|private|mnt|media|volumes)/)"
)
_SHARED_EXTRAS = ("speaker", "pin", "ends", "doubts")
_CONFLICT = r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)"
# One new fact is a one-line diff, so the keywords wait for a larger change.
_KEYWORDS_FROM = 4


def start_sharing(store: Store, folders: list[str]) -> bool:
    """Returns whether that changed anything."""
    layout = store.layout
    if layout.git_dir is None:
        raise MemskillsError("Sharing needs a git repository. Run `git init`, then try again.")
    with store.writing():
        if not (new := set(folders) - set(layout.shared)):
            return False
        ours = new - set(layout.apart)
        store.set_apart(new)
        write_atomically(layout.state / "share", " ".join(sorted({*layout.shared, *new})).encode())
        set_lines(layout, "exclude", [pattern_of(layout, f".agents/skills/{folder}") for folder in new], present=False)
        _hand_over(layout, ours)
    return True


def _hand_over(layout: Layout, folders: set[str]) -> None:
    """The files that were private stay where they are, prose and all, without what must not be shared."""
    if is_tracked_by_repository(layout):
        # An untracked file here would make the pull refuse that brings the team's.
        for folder in folders:
            shutil.rmtree(layout.project_skills / folder, ignore_errors=True)
        return
    if IMPORTED.partition("/")[0] in folders:
        shutil.rmtree(layout.project_skills / IMPORTED, ignore_errors=True)
    names = markdown_files(layout.project_skills, folders)
    files = {name: MarkdownFile.read(layout.project_skills / name) for name in names}
    for name, file in files.items():
        facts = file.facts(name)
        file.edit({fact.bullet for fact in facts if not _is_shareable(layout, fact)})
        file.replace({fact.bullet: format_bullet(_shared(fact)) for fact in facts if _shared(fact) != fact})
    _save(layout.project_skills, files, is_large=True)


def _is_shareable(layout: Layout, fact: Fact) -> bool:
    said = " ".join([fact.text, *fact.tags])
    is_local = re.search(_LOCAL_PATH, said) or any(
        f"{path}" in said for path in (layout.root, Path.home()) if len(path.parts) > 2
    )
    return not is_local and not fact.extra("note")  # that is from an agent's personal memory


def _shared(fact: Fact) -> Fact:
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
        fact for name in (FORGOTTEN, *layout.skill_files()) if not is_document(name) for fact in facts_in(layout, name)
    ]
    trail, present = read_trail(layout), {fact.id for fact in there}
    forgotten = trail.deleted | {fact.id for fact in own if fact.file == FORGOTTEN}
    past = {fact.id for fact in own + there if fact.status == SUPERSEDED}
    # A private copy stays behind, so that no switch of branches can lose the fact.
    unknown = {fact.id for fact in own} - present - trail.committed - forgotten
    unknown -= on_any_branch(layout) if unknown else set()
    newly_past = (present & past) - forgotten - {fact.id for fact in there if holds_superseded(fact.file)}
    removed = [fact for fact in there if fact.id in forgotten or (fact.status == ACTIVE and fact.id in past)]
    added = [
        fact
        for fact in own
        if (fact.id in unknown and f"memory-{fact.category}" in layout.shared and _is_shareable(layout, fact))
        or (fact.id in newly_past and fact.status == SUPERSEDED)
    ]
    _edit(files, removed + _repeats(there), added)
    _save(layout.tracked_skills, files, is_large=len(added) >= _KEYWORDS_FROM or bool(forgotten & present))
    return len({fact.id for fact in added + removed})


def _repeats(facts: list[Fact]) -> list[Fact]:
    """Two clones may have moved one fact to two topic files."""
    first = {(fact.id, fact.text, fact.status): fact for fact in reversed(facts)}
    return [fact for fact in facts if first[fact.id, fact.text, fact.status] != fact]


def _edit(files: dict[str, MarkdownFile], removed: list[Fact], added: list[Fact]) -> None:
    new: dict[str, list[str]] = {}
    for fact in sorted(added, key=lambda fact: fact.moment):
        files.setdefault(skill_file(fact.category), MarkdownFile(skeleton(skill_file(fact.category))))
        name = (skill_file if fact.status == ACTIVE else superseded_file)(fact.category)
        new.setdefault(name, []).append(format_bullet(_shared(fact)))
    for name in {*new, *(fact.file for fact in removed)}:
        file = files.setdefault(name, MarkdownFile(skeleton(name)))
        file.edit({fact.bullet for fact in removed if fact.file == name}, new.get(name, []))


def _save(skills: Path, files: dict[str, MarkdownFile], *, is_large: bool) -> None:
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


def is_tracked_by_repository(layout: Layout) -> bool:
    return layout.git_dir is not None and is_tracked(layout.checkout, ".agents/skills/memory-*")


def set_merge_driver(layout: Layout, command: str) -> None:
    """In the clone's own config, since git runs no driver that a repository names. An empty command removes it."""
    patterns = [pattern_of(layout, ".agents/skills/memory-*") + "/**/*.md merge=memskills"]
    set_lines(layout, "attributes", patterns, present=bool(command))
    if not command:
        project_git(layout.checkout, "config", "--local", "--remove-section", "merge.memskills")
    elif project_git(layout.checkout, "config", "--local", "merge.memskills.driver").strip() != command:
        project_git(layout.checkout, "config", "--local", "merge.memskills.driver", command)
