"""Importing files as one commit, with an account of each, and following them afterwards."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.capture.purged import without_purged_lines
from memory_skills.edit.imports import sources
from memory_skills.edit.imports.archive import Archive, facts_of
from memory_skills.edit.imports.export import Restoring
from memory_skills.edit.imports.formats import new_fact, read_source
from memory_skills.edit.imports.sources import Followed
from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.learn.apply import apply
from memory_skills.learn.known import Known, with_known
from memory_skills.learn.operations import Add, Operation, Revise
from memory_skills.recall.index import Index
from memory_skills.recall.indexing import refresh_index
from memory_skills.store import reports
from memory_skills.store.bullets import MARKER
from memory_skills.store.change import Change
from memory_skills.store.documents import Document
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    MAX_FACT_CHARS,
    PENDING,
    REJECTED,
    SUPERSEDED,
    UNDONE,
    Fact,
    Note,
    is_time,
    new_id,
    now,
    why_gone,
)
from memory_skills.store.filenames import IMPORTED, folders_in
from memory_skills.store.files import decode, read_bytes
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.store import Store
from memory_skills.store.topics import FILE_LIMIT, fit_files
from memory_skills.text.plain import digest, one_line
from memory_skills.text.sentences import is_rule, without_statements
from memory_skills.text.words import terms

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
    if changed := Followed(store.layout).changed():
        count = sum(outcome.status == IMPORTED_NOW for outcome in _import(store, changed, [], "agent"))
        reports.add_news(store.layout, {"imported again": count})


def _import(store: Store, files: list[Path], roots: list[Path], origin: str) -> list[Outcome]:
    layout, guidance = store.layout, read_guidance(store.layout)
    store.warnings += guidance.problems
    mark_of = Followed(layout).mark_of
    marks = {sources.name_of(file, layout): mark_of(file) for file in files if os.access(file, os.R_OK)}

    def plan(known: Known) -> tuple[_Importer, Change, list[Outcome]]:
        importer = _Importer(layout, known.index, origin, guidance)
        wanted = files if origin == "user" else importer.followed.still_wanted(files, importer.is_held)
        outcomes = [importer.take(file) for file in dict.fromkeys(wanted)]
        return importer, importer.finish(known), outcomes

    with store.writing() as layout:
        importer, change, outcomes = with_known(layout, plan)
        change.subject = (
            f"Import {sum(outcome.status == IMPORTED_NOW for outcome in outcomes)} of {len(outcomes)} files"
        )
        _write(store, change, importer.restoring)
        importer.followed.signatures |= marks
        importer.followed.save(roots)
    refresh_index(layout)
    return outcomes


def _write(store: Store, change: Change, restoring: Restoring) -> None:
    """As one commit, which names that of the user's store, so that one `undo` reverts both."""
    if restoring.changes("user"):
        if not (user := Store(user_layout())).layout.exists():
            user.create()
            store.reread()
            store.warnings.append(f"Made a user store in {user.layout.root}, for the facts that hold in all projects.")
        with user.writing():
            user.apply(restoring.add_to(Change(subject=change.subject), "user"))
            store.history.note_user_commit(user.history.head())
            fit_files(user)
    change.sources += restoring.sources
    store.apply(restoring.add_to(change, "project"))
    if restoring.changes("user"):
        store.history.commit(change.message)  # if nothing else changed
    if restoring.changes("project"):
        fit_files(store)


class _Importer:
    def __init__(self, layout: Layout, index: Index, origin: str, guidance: Guidance) -> None:
        self.followed, self.restoring = Followed(layout), Restoring(layout, guidance)
        self._documents = Change()
        self._operations: list[Operation] = []
        self._layout, self._index, self._origin, self._guidance = layout, index, origin, guidance
        self._stored = {fact.text: fact for state in (PENDING, ACTIVE) for fact in index.facts(state)}
        self._added: set[str] = set()
        self._passed: Counter[str] = Counter()  # what was skipped of the file in hand, by the reason

    def take(self, path: Path) -> Outcome:
        real, name = Path(os.path.realpath(path)), sources.name_of(path, self._layout)
        self._passed, absent = Counter(), []
        try:
            if self._is_ours(real):
                raise MemskillsError("part of this memory")
            content = read_source(path, self._passed)
            seen = self.followed.hosts.get(real, "")
            if isinstance(content, str):
                gain = self._take_document(Document(content, name, _date_of(path), self._origin, seen))
            elif isinstance(content, Archive):
                gain, absent = self._take_archive(content, name), content.left_out
            else:
                gain = self._take_facts(content, name, seen, is_note=path.suffix.lower() != ".json")
        except (MemskillsError, OSError) as error:
            return Outcome(str(path), SKIPPED, getattr(error, "strerror", None) or str(error))
        skipped = ", ".join(f"{count:,} {reason}" for reason, count in self._passed.items() if count)
        remarks = [gain, skipped and f"skipped {skipped}", *(f"the file lacks {one_line(what)}" for what in absent)]
        return Outcome(str(path), IMPORTED_NOW if gain else UNCHANGED, "; ".join(filter(None, remarks)))

    def is_held(self, name: str) -> bool:
        """Whether the memory still has something from this source."""
        ids = self.followed.read.get(name, [])
        facts = (fact for key in ids for fact in self._index.with_id(key) if why_gone(fact) not in (UNDONE, REJECTED))
        return any(self._copies(_stem_of(name))) or any(self._notes_from(name)) or any(facts)

    def finish(self, known: Known) -> Change:
        change = apply(self._operations, known, is_direct=True).change
        change.rewrites, change.lines = self._documents.rewrites, change.lines + self._documents.lines
        for name, bullets in self._documents.remove.items():
            change.remove.setdefault(name, []).extend(bullets)
        return change

    def _take_archive(self, archive: Archive, name: str) -> str:
        facts = [fact for fact in facts_of(archive.files.get("project", {})) if fact.status == ACTIVE]
        if self._origin == "agent":  # who may propose facts, but neither retire any nor write prose
            return self._take_facts([replace(fact, file="", bullet="") for fact in facts], name, "", is_note=False)
        self.followed.read[name] = [fact.id for fact in facts]
        return self.restoring.take(archive, self._passed)

    def _seen_before(self, name: str, parts: list[str]) -> set[str]:
        """What a refresh must not bring back, if it has left the memory since. By hand, the user asks for all."""
        before, self.followed.read[name] = self.followed.read.get(name, []), parts
        return set(before) if self._origin == "agent" else set()

    def _is_ours(self, path: Path) -> bool:
        skills = self._layout.project_skills
        folders = [self._layout.state, *(skills / folder for folder in folders_in(skills))]
        return any(map(path.is_relative_to, folders))

    def _take_facts(self, facts: list[Fact], name: str, seen: str, *, is_note: bool) -> str:
        """A note's new wording replaces its old one."""
        key, added, earlier = digest(name)[:8], 0, self._notes_from(name) if is_note else []
        before = self._seen_before(name, [fact.id for fact in facts])
        for fact in (fact for fact in facts if self._may_record(fact) and fact.id not in before):
            fact = replace(fact, tags=tuple(tag for tag in fact.tags if not self._guidance.forbids(tag)))
            if is_note:
                fact = replace(fact, imported_from=key, seen_by=seen)
                fact = replace(fact, replaces=tuple(old.id for old in earlier if old.text != fact.text))
            if earlier and fact.replaces and any(old.status == SUPERSEDED for old in self._index.with_id(fact.id)):
                fact = replace(fact, id=new_id(fact.id, *fact.replaces))  # back to an earlier wording
            added += self._add(fact, earlier)
        if is_note and added:
            for copy, data in self._copies(_stem_of(name)):
                self._documents.rewrite(copy, data, b"")
        return f"{added} {'fact' if added == 1 else 'facts'}" if added else ""

    def _may_record(self, fact: Fact) -> bool:
        is_purged = without_purged_lines(self._layout, fact.text) != fact.text
        reason = "never to be recorded" if self._guidance.forbids(fact.text) else "purged" * is_purged
        self._passed[reason] += bool(reason)
        return not reason

    def _notes_from(self, name: str) -> list[Fact]:
        key = digest(name)[:8]
        return [fact for fact in self._stored.values() if fact.imported_from == key]

    def _add(self, fact: Fact, earlier: list[Fact]) -> bool:
        known = self._index.with_id(fact.id)
        if self._origin == "user" and known and why_gone(known[0]) == UNDONE and fact.id not in self._added:
            self._documents.take(known.pop(0))  # an import that was undone can be made again
        known = known or ([self._stored[fact.text]] if fact.text in self._stored else [])
        is_approved_now = self._origin == "user" and fact.status == ACTIVE and known and known[0].status == PENDING
        if fact.id in self._added or (
            known and not is_approved_now and (fact.status != SUPERSEDED or known[0].id == fact.id)
        ):
            return False
        self._added.add(fact.id)
        origin = "agent" if self._origin == "agent" else fact.origin
        fact = replace(fact, time=fact.time or now(), origin=origin, wanted_scope="project")
        fact = replace(Note.of(fact), is_imported=self._origin == "user")
        replaced = [old for old in earlier if old.status == ACTIVE] + (known[:1] if is_approved_now else [])
        self._operations.append(Revise(tuple(replaced), (Add(fact),)))
        return True

    def _take_document(self, document: Document) -> str:
        stem = _stem_of(document.source)
        before = dict(self._copies(stem))
        kept = "".join(Document.parse(decode(data)).text for data in before.values())
        allowed = self._guidance.allowed(document.text)
        lines, allowed_lines = (
            [line for line in each.splitlines() if line.strip()] for each in (document.text, allowed)
        )
        self._passed["of its lines as never to be recorded"] += len(set(lines) - set(allowed_lines))
        text, held = self._without_removed(without_purged_lines(self._layout, allowed), document.source, kept), 0
        if self._origin == "agent":
            text, rules = _without_new_rules(text, kept)
            held = sum(self._add(replace(new_fact(rule[:MAX_FACT_CHARS]), status=PENDING), []) for rule in rules)
        else:
            self._drop_held_rules(text)
        is_approved_now = self._origin == "user" and any(
            Document.parse(decode(d)).origin != "user" for d in before.values()
        )
        if text == kept and not is_approved_now:
            for name, data in before.items():
                if (copy := Document.parse(decode(data))).source and copy.seen != document.seen:
                    self._documents.rewrite(name, data, copy._replace(seen=document.seen).to_bytes())
            return f"{held} to review" if held else ""
        after = {_part_name(stem, n): document._replace(text=part).to_bytes() for n, part in enumerate(_in_parts(text))}
        for name in before | after:
            self._documents.rewrite(name, before.get(name, b""), after.get(name, b""))
        for old in (old for old in self._notes_from(document.source) if old.status == ACTIVE):
            self._operations.append(Revise((old,), ()))  # the note has grown into this document
        self._documents.lines.append(f"Import: {document.source}")
        return f"kept whole in {next(iter(after), IMPORTED)}"

    def _without_removed(self, text: str, source: str, kept: str) -> str:
        """Without what was undone, deleted from the copy or forgotten since the source was last read."""
        blocks = _blocks(text)
        gone = self._seen_before(source, [_hash(block) for block in blocks if block.strip()])
        gone -= set(map(_hash, _blocks(kept)))
        text = "".join(block for block in blocks if _hash(block) not in gone or block.startswith("#"))
        if not kept or text == kept or not (forgotten := self._index.facts(FORGOTTEN)):
            return text
        # A section's id follows its words, so any change beside a forgotten sentence would bring it back.
        ids, said = {fact.id for fact in forgotten}, "\n".join(fact.text for fact in forgotten)
        standing = "\n".join(section.text for section in Document(kept).sections("") if section.id not in ids)

        def is_forgotten(sentence: str) -> bool:
            sentence = re.sub(f"^{MARKER}", "", sentence)
            return len(terms(sentence)) > 1 and sentence in said and sentence not in standing

        return without_statements(text, is_forgotten)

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


def _hash(block: str) -> str:
    return digest(block.strip())[:10]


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
