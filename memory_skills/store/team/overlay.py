"""Which bullets count, where the project's own files, the repository's and the user's may each have a fact."""

from collections.abc import Collection

from memory_skills.lean import replace
from memory_skills.store.documents import Document
from memory_skills.store.facts import ACTIVE, FORGOTTEN, PENDING, SUPERSEDED, Fact, Tombstone, ancestors
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    OF_USER,
    PENDING_FILE,
    SCRATCH_FILE,
    TEAM_FOLDERS,
    is_document,
)
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.plain import digest


def facts_in(layout: Layout, name: str) -> list[Fact]:
    file = MarkdownFile.read(layout.path(name))
    return Document.parse(file.text).sections(name) if is_document(name) else file.facts(name)


def copies_of(layout: Layout, ids: Collection[str]) -> dict[str, list[Fact]]:
    """Every line of each of these facts, also those that another one hides. The repository's come first."""
    names = [*layout.trusted_tracked_files(), FORGOTTEN_FILE, *layout.skill_files()]
    names += [OF_USER + name for name in (FORGOTTEN_FILE, *layout.user.skill_files())] if layout.user else []
    copies: dict[str, list[Fact]] = {fact_id: [] for fact_id in ids}
    for fact in (fact for name in names for fact in facts_in(layout, name) if fact.id in copies):
        copies[fact.id].append(fact)
    return copies


def seal(tracked: Fact) -> str:
    """A private copy whose field `over` holds this is a change to the line, which is yet to be written there."""
    return digest(tracked.text, tracked.category, "yes" * tracked.is_pinned, *tracked.tags)[:8]


def standing_facts(layout: Layout, names: list[str]) -> dict[str, list[Fact]]:
    """By file. Nothing is written, so every clone comes to the same answer from the same files."""
    facts = [fact for name in names if name not in (SCRATCH_FILE, PENDING_FILE) for fact in facts_in(layout, name)]
    gone = _gone(layout, facts)
    # Of a fact's copies, the one that is furthest along counts; then the repository's, which others may have edited.
    chosen: dict[str, Fact] = {}
    copies = []
    changed = {fact.id for fact in facts if fact.over}
    seals = {fact.id: seal(fact) for fact in facts if fact.id in changed and fact.is_tracked}
    for fact in sorted(facts, key=lambda fact: _precedence(fact, seals.get(fact.id))):
        first = chosen.setdefault(fact.id, fact)
        is_reworded_copy = (fact.file, fact.status) == (first.file, ACTIVE) and fact.text != first.text
        if is_reworded_copy:
            copies.append(fact)
    kept = [fact for fact in [*chosen.values(), *copies] if fact.id not in gone or fact.status == FORGOTTEN]
    kept += [
        replace(Tombstone.of(fact), status=FORGOTTEN) for fact in chosen.values() if fact.id in gone and _is_own(fact)
    ]
    rivals = _rivals(kept, facts) if layout.is_merged else {}
    by_file: dict[str, list[Fact]] = {name: [] for name in names}
    order = {(fact.file, fact.bullet): place for place, fact in enumerate(facts)}
    for fact in sorted(kept, key=lambda fact: order[fact.file, fact.bullet]):
        is_contested = fact.status == ACTIVE and fact.id in rivals
        by_file[fact.file].append(replace(fact, status=PENDING, replaces=rivals[fact.id]) if is_contested else fact)
    return by_file


def _is_own(fact: Fact) -> bool:
    return fact.status != FORGOTTEN and not fact.is_tracked


def _precedence(fact: Fact, tracked_seal: str | None) -> tuple[int, bool, bool, bool]:
    is_ahead = fact.over == tracked_seal or fact.share == "no"
    return (
        (FORGOTTEN, SUPERSEDED, ACTIVE).index(fact.status),
        not is_ahead,
        not fact.is_tracked,
        fact.file.startswith(OF_USER),
    )


def _gone(layout: Layout, facts: list[Fact]) -> set[str]:
    """What someone deleted from the repository's files."""
    if not layout.shared or layout.git_dir is None or layout.has_foreign_links():
        return set()
    from memory_skills.store.team.trail import read_trail

    present = {fact.id for fact in facts if fact.is_tracked}
    trail = read_trail(layout, present)
    apart = layout.private_folders
    folders = {name for name in apart if (layout.tracked_skills / name).is_dir()}
    # A whole folder that is missing, as after `rm -r` or in a sparse checkout, says nothing about its facts.
    shelved = {
        fact.id
        for fact in facts
        if (f"memory-{fact.category}" if f"memory-{fact.category}" in apart else TEAM_FOLDERS[0]) in folders
    }
    private = {fact.id for fact in facts if fact.share == "no" or fact.scope == "user"}
    return (shelved - private) & (trail.deleted | (trail.committed - present))


def _rivals(kept: list[Fact], every: list[Fact]) -> dict[str, tuple[str, ...]]:
    """Active facts that differ, and go back to the same corrected one. Each would replace the others."""
    replaced = {fact.id: fact.replaces for fact in every if fact.replaces}
    heirs: dict[str, dict[str, str]] = {}
    for fact in (fact for fact in kept if fact.status == ACTIVE and fact.replaces):
        for ancestor in ancestors(fact, replaced):
            heirs.setdefault(ancestor, {})[fact.id] = fact.text.casefold()
    contested = [group for group in heirs.values() if len(set(group.values())) > 1]
    return {
        key: tuple(
            dict.fromkeys(
                [*replaced[key], *(other for group in contested if key in group for other in group if other != key)]
            )
        )
        for key in {key for group in contested for key in group}
    }
