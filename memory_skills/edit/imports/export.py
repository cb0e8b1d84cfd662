"""The whole memory as one file, and bringing such a file in."""

import json
from collections import Counter
from dataclasses import dataclass, field

from memory_skills.capture.guidance import Guidance
from memory_skills.capture.purged import without_purged_bullets, without_purged_lines
from memory_skills.edit.imports.archive import Archive, Files, edited, facts_of, joined
from memory_skills.errors import MemskillsError
from memory_skills.learn import apply
from memory_skills.store.change import Change, Verb, placed
from memory_skills.store.description import refresh_description
from memory_skills.store.documents import Document
from memory_skills.store.facts import ACTIVE, FORGOTTEN, PENDING, SUPERSEDED, Fact
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    PENDING_FILE,
    PROCEDURES,
    SCRATCH_FILE,
    is_document,
    procedure_files,
    unprefixed,
)
from memory_skills.store.files import Json, decode, read_bytes, read_rows
from memory_skills.store.front_matter import (
    without_front_matter,
)
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.procedures import (
    APPROVED,
    BASIS,
    PROPOSED,
    REJECTED,
    file_of,
    is_at,
    is_learned,
    name_of,
    read_procedures,
)
from memory_skills.store.state import SOURCES
from memory_skills.store.store import Store
from memory_skills.store.team.overlay import standing_facts
from memory_skills.text.plain import plural, visible
from memory_skills.text.secrets import redact

_VERBS: dict[str, Verb] = {PENDING: "Hold for review", SUPERSEDED: "File as past", FORGOTTEN: "Forget"}


def export_memory(store: Store, *, user: bool = False) -> bytes:
    """The user's store is personal, and goes along only if it is asked for."""
    archive = Archive()
    with store.writing() as layout:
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
    names = [*layout.skill_files(), *procedure_files(layout.history), PENDING_FILE, FORGOTTEN_FILE, SCRATCH_FILE]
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


@dataclass
class Restoring:
    """Gathers what one import brings to each store. Nothing is written here."""

    layout: Layout
    guidance: Guidance
    sources: list[Json] = field(default_factory=list)
    _before: dict[str, Files] = field(default_factory=dict)  # by scope
    _after: dict[str, Files] = field(default_factory=dict)

    def take(self, archive: Archive, passed: Counter[str]) -> str:
        """Says what is new, and counts in `passed` what may not come in."""
        after: dict[str, Files] = {}
        gains = []
        for named, files in archive.files.items():
            scope = "project" if self._layout_of(named) == self.layout else named  # this may be the user's store
            layout = self._layout_of(scope)
            if scope not in self._before:
                self._before[scope] = self._after[scope] = files_of(layout)
            ours = after.get(scope, self._after[scope])
            after[scope] = joined(ours, self._admitted(layout, files, passed))
            where = " in your user store" * (scope == "user")
            gains += [gain + where for gain in _gains(ours, after[scope])]
        facts = [fact for files in after.values() for fact in facts_of(files)]
        if sum(fact.status == ACTIVE for fact in facts) > apply.MAX_FACTS:
            raise MemskillsError(f"a memory holds at most {apply.MAX_FACTS:,} facts; forget some")
        self._after |= after
        self._cite(archive.sources, {fact.id for fact in facts})
        return ", ".join(gains)

    def changes(self, scope: str) -> bool:
        return self._after.get(scope) != self._before.get(scope)

    def add_to(self, change: Change, scope: str) -> Change:
        """The change may hold edits of the same files, from other sources of the same import."""
        layout, before, after = self._layout_of(scope), self._before.get(scope, {}), self._after.get(scope, {})
        for name in (name for name in after if after[name] != before.get(name) and name not in change.rewrites):
            data = read_bytes(layout.path(name))
            file = MarkdownFile(data)  # in the encoding that it has
            file.text = after[name]
            reworded = change.reworded.pop(name, [])
            file.replace(dict(zip(reworded[::2], reworded[1::2], strict=True)))
            file.edit(change.remove.pop(name, []), change.add.pop(name, []))
            if name.endswith("/SKILL.md"):
                refresh_description(file, name)
            change.rewrite(name, data, file.to_bytes())
        for fact in _new_facts(before, after):
            change.tell(_VERBS.get(fact.status, "Learn"), fact)
        return change

    def _layout_of(self, scope: str) -> Layout:
        """An app's user has nothing to do with the developer's own store."""
        return user_layout() if scope == "user" and not self.layout.is_of_app_user else self.layout

    def _admitted(self, layout: Layout, files: Files, passed: Counter[str]) -> Files:
        files = {name: redact(visible(text)) for name, text in files.items()}
        forbidden = [fact for fact in facts_of(files) if self.guidance.forbids(" ".join([fact.text, *fact.tags]))]
        passed["never to be recorded"] += len(forbidden)
        admitted: Files = {}
        for name, text in edited(files, remove=forbidden).items():
            if name.startswith(PROCEDURES):
                admitted |= self._admitted_skill(layout, name, text, passed)
            elif is_document(name):
                document = Document.parse(text)
                kept = without_purged_lines(layout, self.guidance.allowed(document.text))
                admitted[name] = text if kept == document.text else document._replace(text=kept).to_bytes().decode()
            else:
                admitted[name] = without_purged_bullets(layout, self._allowed_prose(text).encode()).decode()
        passed["purged or under a forbidden heading"] += len(facts_of(files)) - len(forbidden) - len(facts_of(admitted))
        return admitted

    def _admitted_skill(self, layout: Layout, file: str, text: str, passed: Counter[str]) -> Files:
        """An agent would follow it, so it waits for approval here too. It comes whole or not at all."""
        if any(map(self.guidance.forbids, text.splitlines())) or without_purged_lines(layout, text) != text:
            passed["never to be recorded"] += 1
            return {}
        is_known = any(read_procedures(layout, stage).get(name_of(file)) == text for stage in (APPROVED, REJECTED))
        stage = REJECTED if is_at(REJECTED, file) else PROPOSED
        is_wanted = not is_known and not is_at(BASIS, file) and is_learned(text.encode())
        return {file_of(stage, name_of(file)): text} if is_wanted else {}

    def _allowed_prose(self, text: str) -> str:
        """The front matter has to stay whole; its keywords are written anew."""
        body = without_front_matter(text)
        return text.removesuffix(body) + self.guidance.allowed(body)

    def _cite(self, rows: list[Json], ids: set[str]) -> None:
        def key(row: Json) -> str:
            return json.dumps(row, sort_keys=True)

        known = {key(row) for row, _ in read_rows(self.layout.state / SOURCES)} | set(map(key, self.sources))
        for row in (row for row in rows if row["fact"] in ids):
            quote = without_purged_lines(self.layout, self.guidance.allowed(redact(visible(row.get("quote", "")))))
            if quote and key(row | {"quote": quote}) not in known:
                self.sources.append(row | {"quote": quote})


def _new_facts(before: Files, after: Files) -> list[Fact]:
    changed = [name for name in after if after[name] != before.get(name)]
    known = {(fact.id, fact.status) for fact in facts_of({name: before.get(name, "") for name in changed})}
    return [fact for fact in facts_of({name: after[name] for name in changed}) if (fact.id, fact.status) not in known]


def _gains(before: Files, after: Files) -> list[str]:
    changed = [name for name in after if after[name] != before.get(name)]
    gains = Counter(f"{fact.status} fact".removeprefix(f"{ACTIVE} ") for fact in _new_facts(before, after))
    gains.update(
        "skill draft" if name.startswith(PROCEDURES) else "imported document" for name in filter(is_document, changed)
    )
    return [plural(count, what) for what, count in gains.items()] or ["prose"] * bool(changed)
