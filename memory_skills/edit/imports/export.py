"""The whole memory as one file."""

import json

from memory_skills.edit.imports.archive import Archive, Files, edited, facts_of
from memory_skills.edit.imports.joining import joined
from memory_skills.store.change import placed
from memory_skills.store.facts import FORGOTTEN, PENDING
from memory_skills.store.files import decode, read_bytes, read_rows
from memory_skills.store.journal import Journal
from memory_skills.store.layout import FORGOTTEN_FILE, PENDING_FILE, SCRATCH_FILE, SOURCES, Layout, unprefixed
from memory_skills.store.store import Store
from memory_skills.store.team.overlay import standing_facts
from memory_skills.text.plain import plural
from memory_skills.text.secrets import redact


def export_memory(store: Store, *, user: bool = False) -> bytes:
    """The user's store is personal, and goes along only if it is asked for."""
    layout, archive = store.layout, Archive()
    with store.writing():
        archive.files["project"] = _with_the_teams(layout)
        rows = [row for row, _ in read_rows(layout.state / SOURCES)]
    if layout.user:
        with Store(layout.user).writing():
            personal = files_of(layout.user)
        if user:
            archive.files["user"] = personal
        elif count := len(facts_of(personal)):
            archive.left_out.append(f"{plural(count, 'fact')} of your user store, which `export --user` takes along")
    if Journal(layout).has_queue():
        archive.left_out.append("turns that are not learned from yet, for which run `memskills consolidate` first")
    ids = {fact.id for files in archive.files.values() for fact in facts_of(files)}
    archive.sources = [row for row in rows if row.get("fact") in ids]
    archive.files = {scope: {n: redact(text) for n, text in files.items()} for scope, files in archive.files.items()}
    store.warnings += [f"Left out: {what}." for what in archive.left_out]
    # ASCII only, so that no shell's redirection can change it.
    return json.dumps(archive.to_json(), indent=1).encode()


def files_of(layout: Layout) -> Files:
    names = [*layout.skill_files(), PENDING_FILE, FORGOTTEN_FILE, SCRATCH_FILE]
    return {name: text for name in names if (text := decode(read_bytes(layout.path(name))))}


def _with_the_teams(layout: Layout) -> Files:
    """Each fact once, as it counts here: the memory that imports it has no tracked files or git history to ask."""
    own = files_of(layout)
    if not layout.is_merged:
        return own
    tracked = {name: decode(read_bytes(layout.path(name))) for name in layout.trusted_tracked_files()}
    standing = [fact for some in standing_facts(layout, [*own, *tracked]).values() for fact in some]
    states = {(fact.id, fact.text): fact for fact in standing}

    def settled(files: Files) -> Files:
        facts = [fact for fact in facts_of(files) if fact.file not in (PENDING_FILE, SCRATCH_FILE)]
        now = {fact: states.get((fact.id, fact.text)) for fact in facts}
        changed = {fact: state for fact, state in now.items() if not state or state.status != fact.status}
        moved = [placed(each, each.status) for each in changed.values() if each and each.status in (PENDING, FORGOTTEN)]
        return edited(files, changed, moved)

    return joined(settled(own), settled({unprefixed(name): text for name, text in tracked.items()}))
