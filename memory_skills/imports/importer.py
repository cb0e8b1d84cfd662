"""Importing files as one commit, with an account of each, and following them afterwards."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memory_skills.capture.purged import without_purged_lines
from memory_skills.errors import MemskillsError
from memory_skills.imports import sources
from memory_skills.imports.formats import new_fact, read_source
from memory_skills.learn.apply import apply
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.operations import Add, Operation, Revise
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import refresh_index
from memory_skills.store import status
from memory_skills.store.change import Change
from memory_skills.store.documents import Document
from memory_skills.store.facts import ACTIVE, MARKER, MAX_FACT_CHARS, PENDING, SUPERSEDED, Fact, is_time, new_id, now
from memory_skills.store.files import decode, read_bytes, read_json, signature, write_json
from memory_skills.store.layout import IMPORTED, IMPORTS, SKILL_FOLDERS, Layout
from memory_skills.store.store import Store
from memory_skills.store.topics import FILE_LIMIT
from memory_skills.text.plain import digest, one_line
from memory_skills.text.sentences import is_rule

IMPORTED_NOW, UNCHANGED, SKIPPED = "imported", "unchanged", "skipped"
_PART_LINES, _PART_BYTES = FILE_LIMIT


@dataclass(frozen=True)
class Outcome:
    path: str
    status: str
    detail: str = ""  # what it became, or why it was skipped


def import_paths(store: Store, paths: Iterable[Path]) -> list[Outcome]:
    """By the user's hand, so all of it counts as approved."""
    roots = [Path(os.path.abspath(path)) for path in paths]
    return _import(store, [file for root in roots for file in sources.files_under(root)], roots, "user")


def refresh_imports(store: Store) -> None:
    """An agent or a pull may have changed a source since, so a new rule in it waits for approval."""
    layout, known = store.layout, read_json(store.layout.state / IMPORTS)
    files = (file for root in known.get("roots", []) for file in sources.files_under(sources.path_of(root, layout)))
    marks = known.get("files", {})
    changed = [file for file in files if signature(file) not in ("", marks.get(sources.name_of(file, layout)))]
    if changed:
        count = sum(outcome.status == IMPORTED_NOW for outcome in _import(store, changed, [], "agent"))
        status.add_news(layout, {"imported again": count})


def _import(store: Store, files: list[Path], roots: list[Path], origin: str) -> list[Outcome]:
    layout = store.layout
    marks = {sources.name_of(file, layout): signature(file) for file in files if os.access(file, os.R_OK)}

    def plan(known: Known) -> tuple[Change, list[Outcome]]:
        importer = _Importer(layout, known.index, origin)
        outcomes = [importer.take(file) for file in dict.fromkeys(files)]
        return importer.finish(known), outcomes

    with store.writing():
        change, outcomes = with_known(layout, plan)
        change.subject = (
            f"Import {sum(outcome.status == IMPORTED_NOW for outcome in outcomes)} of {len(outcomes)} files"
        )
        store.apply(change)
        known = read_json(layout.state / IMPORTS)
        followed = [*known.get("roots", []), *(sources.name_of(root, layout) for root in roots if root.exists())]
        write_json(layout.state / IMPORTS, {"roots": sorted(set(followed)), "files": known.get("files", {}) | marks})
    refresh_index(layout)
    return outcomes


class _Importer:
    def __init__(self, layout: Layout, index: Index, origin: str) -> None:
        self._documents = Change()
        self._operations: list[Operation] = []
        self._layout, self._index, self._origin = layout, index, origin
        self._hosts = sources.loading_hosts(layout)
        self._stored = {fact.text: fact for state in (PENDING, ACTIVE) for fact in index.facts(state)}
        self._added: set[str] = set()

    def take(self, path: Path) -> Outcome:
        real, name = Path(os.path.realpath(path)), sources.name_of(path, self._layout)
        try:
            if self._is_ours(real):
                raise MemskillsError("part of this memory")
            content = read_source(path)
            seen = self._hosts.get(real, "")
            if isinstance(content, str):
                detail = self._take_document(Document(content, name, _date_of(path), self._origin, seen))
            else:
                detail = self._take_facts(content, name, seen, is_note=path.suffix.lower() != ".json")
        except (MemskillsError, OSError) as error:
            return Outcome(str(path), SKIPPED, getattr(error, "strerror", None) or str(error))
        return Outcome(str(path), IMPORTED_NOW if detail else UNCHANGED, detail)

    def finish(self, known: Known) -> Change:
        change = apply(self._operations, known, is_direct=True).change
        change.rewrites, change.lines = self._documents.rewrites, change.lines + self._documents.lines
        for name, bullets in self._documents.remove.items():
            change.remove.setdefault(name, []).extend(bullets)
        return change

    def _is_ours(self, path: Path) -> bool:
        folders = [self._layout.state, *(self._layout.project_skills / folder for folder in SKILL_FOLDERS)]
        return any(map(path.is_relative_to, folders))

    def _take_facts(self, facts: list[Fact], name: str, seen: str, *, is_note: bool) -> str:
        """A note's new wording replaces its old one."""
        key, added, earlier = digest(name)[:8], 0, self._notes_from(name) if is_note else []
        for fact in (fact for fact in facts if without_purged_lines(self._layout, fact.text) == fact.text):
            if is_note:
                fact = fact.with_extra("note", key).with_extra("seen", seen)
                fact = fact._replace(replaces=tuple(old.id for old in earlier if old.text != fact.text))
            if earlier and fact.replaces and any(old.status == SUPERSEDED for old in self._index.with_id(fact.id)):
                fact = fact._replace(id=new_id(fact.id, *fact.replaces))  # back to an earlier wording
            added += self._add(fact, earlier)
        if is_note and added:
            for copy, data in self._copies(_stem_of(name)):
                self._documents.rewrite(copy, data, b"")
        return f"{added} {'fact' if added == 1 else 'facts'}" if added else ""

    def _notes_from(self, name: str) -> list[Fact]:
        key = digest(name)[:8]
        return [fact for fact in self._stored.values() if fact.extra("note") == key]

    def _add(self, fact: Fact, earlier: list[Fact]) -> bool:
        known = self._index.with_id(fact.id) or ([self._stored[fact.text]] if fact.text in self._stored else [])
        is_approved_now = self._origin == "user" and fact.status == ACTIVE and known and known[0].status == PENDING
        if fact.id in self._added or (
            known and not is_approved_now and (fact.status != SUPERSEDED or known[0].id == fact.id)
        ):
            return False
        self._added.add(fact.id)
        origin = "agent" if self._origin == "agent" else fact.origin
        fact = fact._replace(time=fact.time or now(), origin=origin).with_extra("scope", "project")
        fact = fact.with_extra("imported", "yes" * (self._origin == "user"))
        replaced = [old for old in earlier if old.status == ACTIVE] + (known[:1] if is_approved_now else [])
        self._operations.append(Revise(tuple(replaced), (Add(fact),)))
        return True

    def _take_document(self, document: Document) -> str:
        stem = _stem_of(document.source)
        before = dict(self._copies(stem))
        kept = "".join(Document.parse(decode(data)).text for data in before.values())
        text, held = without_purged_lines(self._layout, document.text), 0
        if self._origin == "agent":
            text, rules = _without_new_rules(text, kept)
            held = sum(self._add(new_fact(rule[:MAX_FACT_CHARS])._replace(status=PENDING), []) for rule in rules)
        else:
            self._drop_held_rules(text)
        is_approved_now = self._origin == "user" and any(
            Document.parse(decode(d)).origin != "user" for d in before.values()
        )
        if text == kept and not is_approved_now:
            return f"{held} to review" if held else ""
        after = {_part_name(stem, n): document._replace(text=part).to_bytes() for n, part in enumerate(_in_parts(text))}
        for name in before | after:
            self._documents.rewrite(name, before.get(name, b""), after.get(name, b""))
        for old in (old for old in self._notes_from(document.source) if old.status == ACTIVE):
            self._operations.append(Revise((old,), ()))  # the note has grown into this document
        self._documents.lines.append(f"Import: {document.source}")
        return f"kept whole in {next(iter(after), IMPORTED)}"

    def _drop_held_rules(self, text: str) -> None:
        """The user has now imported the document that they came from."""
        said = one_line(text)
        for fact in self._stored.values():
            if fact.status == PENDING and fact.text.rpartition(": ")[2] in said:
                self._documents.take(fact)

    def _copies(self, stem: str) -> Iterator[tuple[str, bytes]]:
        number = 0
        while data := read_bytes(self._layout.path(_part_name(stem, number))):
            yield _part_name(stem, number), data
            number += 1


def _stem_of(source: str) -> str:
    name = re.sub(r"\W+", "-", Path(source).stem)[:50].strip("-").lower()
    return f"{IMPORTED}{name}-{digest(source)[:6]}"


def _part_name(stem: str, number: int) -> str:
    return f"{stem}-part-{number + 1}.md" if number else f"{stem}.md"


def _in_parts(text: str) -> Iterator[str]:
    """Cut before a heading, where there is one."""
    while text:
        most = text.encode()[:_PART_BYTES].decode(errors="ignore")
        most = "".join(most.splitlines(keepends=True)[:_PART_LINES])
        end = len(most) if most == text else most.rfind("\n#") + 1 or most.rfind("\n") + 1 or len(most)
        yield text[:end]
        text = text[end:]


def _without_new_rules(text: str, kept: str) -> tuple[str, list[str]]:
    """A paragraph or item is judged whole and with its heading, as it would be loaded."""
    approved, allowed, rules, heading = {block.strip() for block in _blocks(kept)}, [], [], ""
    for block in _blocks(text):
        said, is_new = one_line(re.sub(rf"^\s*(?:{MARKER}|#+ )", "", block)), block.strip() not in approved
        is_heading = block.startswith("#")
        worded = f"{heading}: {said}" if heading and not is_heading else said
        if is_heading:
            heading = said if is_rule(f"{said} this") else ""
        if is_new and said and (is_rule(said) or heading):
            rules += [] if is_heading and len(said.split()) < 3 else [worded]
        else:
            allowed.append(block)
    return "".join(allowed), rules


def _blocks(text: str) -> list[str]:
    return [
        part
        for block in re.split(rf"(?m)^(?=#|[ \t]*{MARKER})|(?<=\n\n)", text)
        for part in re.split(r"(\A#.*\n)", block)
    ]


def _date_of(path: Path) -> str:
    """A daily note has it in its name."""
    return (
        path.name[:10]
        if is_time(path.name[:10]) and path.name[4:5] == "-"
        else datetime.fromtimestamp(path.stat().st_mtime).date().isoformat()
    )
