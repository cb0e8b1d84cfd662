"""`forget --purge`: taking a fact's text out of every file of ours."""

import json
import re
import shutil
from functools import cache
from typing import NamedTuple

from memory_skills.capture.journal import Journal
from memory_skills.capture.messages import Message
from memory_skills.errors import MemskillsError
from memory_skills.recall.index import Index
from memory_skills.recall.retired import echoes
from memory_skills.recall.sync import delete_index, with_index
from memory_skills.store.description import LEAD_IN, NO_KEYWORDS
from memory_skills.store.facts import ACTIVE, SUPERSEDED, UNCONFIRMED, Fact, moment_of, parse_bullet
from memory_skills.store.files import append_rows, read_bytes, read_rows, write_atomically
from memory_skills.store.git import has_git, project_git
from memory_skills.store.layout import FORGOTTEN, PENDING, SCRATCH, TRACKED, Layout, markdown_files
from memory_skills.store.lock import locked
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.status import now
from memory_skills.store.store import LOCK_SECONDS, Store
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.plain import digest
from memory_skills.text.sentences import split_sentences
from memory_skills.text.words import terms

_TELLING = 0.8


class Purged(NamedTuple):
    fact: Fact
    elsewhere: list[str]  # places that are not ours, and may still hold the text


def purge(store: Store, fact_id: str) -> Purged:
    layout = store.layout
    with locked(layout.state / "learn.lock", LOCK_SECONDS), store.writing():
        scrubber = with_index(layout, lambda index: _Scrubber(index, fact_id))
        fact = scrubber.fact
        append_rows(layout.state / "purged.jsonl", [{"id": fact.id, "gone": now(), "marks": sorted(_marks(fact.text))}])
        Journal(layout).scrub(lambda message: scrubber.prose(message.content))
        _scrub_sources(layout, scrubber)
        _remove_leftovers(layout)
        if has_git():
            store.history.rewrite(scrubber.document)
        # The fact's own line goes last: until then, a purge that was interrupted can be run again.
        names = [SCRATCH, PENDING, FORGOTTEN, *layout.skill_files()]
        for path in [*(layout.history / name for name in markdown_files(layout.history)), *map(layout.path, names)]:
            if (data := read_bytes(path)) != (scrubbed := scrubber.document(data)):
                write_atomically(path, scrubbed)
        store.refresh_descriptions(always=True)
        delete_index(layout)
    return Purged(fact, _elsewhere(layout, fact))


def without_purged(layout: Layout, messages: list[Message]) -> list[Message]:
    """An old transcript that is ingested later must not bring a purged fact back."""
    purged = [(moment_of(row["gone"]), set(row["marks"])) for row, _ in read_rows(layout.state / "purged.jsonl") if row]

    def cleaned(message: Message) -> Message:
        wanted = [marks for gone, marks in purged if marks and moment_of(message.time) < gone]
        sentences = split_sentences(message.content) if wanted else []
        kept = [
            text for text in sentences if not any(len(marks & _marks(text)) >= 0.6 * len(marks) for marks in wanted)
        ]
        return message if kept == sentences else message._replace(content=" ".join(kept))

    return [message for message in map(cleaned, messages) if message.content]


def _marks(text: str) -> set[str]:
    """Short enough that each fits hundreds of words."""
    return {digest(term)[:3] for term in terms(without_pinned_dates(text))}


class _Scrubber:
    def __init__(self, index: Index, fact_id: str) -> None:
        found = index.with_id(fact_id)
        if not found:
            raise MemskillsError(
                f"No fact has the id {fact_id!r}. `memskills list` and `memskills log --patch` show the ids."
            )
        self.fact = found[0]
        facts = [fact for status in (ACTIVE, UNCONFIRMED, SUPERSEDED) for fact in index.facts(status)]
        self._others = {fact.text for fact in facts if fact.text != self.fact.text}
        elsewhere = set(terms(" ".join(self._others)))
        own = set(terms(without_pinned_dates(self.fact.text)))
        self._only_here = (own | set(terms(" ".join(self.fact.tags)))) - elsewhere
        # A rare word that no other fact has gives this one away by itself.
        self._telling = {term for term in own - elsewhere if rarity(term) > _TELLING and len(term) > 1 + term.isascii()}
        self._line = cache(self._scrub_line)

    def reveals(self, text: str) -> bool:
        return self.fact.text in text or not self._telling.isdisjoint(terms(text)) or echoes(text, self.fact)

    def prose(self, text: str) -> str:
        if not self.reveals(text):
            return text
        return "\n".join(
            " ".join(part for part in split_sentences(line) if not self.reveals(part)) for line in text.splitlines()
        )

    def document(self, data: bytes) -> bytes:
        """A skill file or a commit message."""
        file = MarkdownFile(data)
        file.edit({bullet for bullet in file.bullets() if not self._line(bullet)})
        file.text = "".join(map(self._line, file.text.splitlines(keepends=True)))
        return file.to_bytes()

    def _scrub_line(self, line: str) -> str:
        if LEAD_IN in line:
            return re.sub(f'(?<={LEAD_IN})[^"\r\n]*(?=\\.)', lambda listed: self._scrub_keywords(listed[0]), line)
        if told := re.match(
            r'(?:Undo ")*(?:Learn|Forget|Replace|Write|Approve|Hold for review|File as past): (.*)', line
        ):
            is_other = told[1] in self._others
            return line if is_other or not self._is_quoted(told[1]) else "A change to a purged fact\n"
        fact = parse_bullet(line, "")
        is_other = fact.text in self._others and fact.id != self.fact.id
        if fact.extra("quote") and self.reveals(fact.extra("quote")):
            line = re.sub("; quote=[^;>]*?(?=;| -->)", "", line)
        is_bullet = line.lstrip()[:1] in "-*+0123456789" and not line.startswith("---")
        gives_away = fact.id == self.fact.id or self.fact.text in line or (is_bullet and self.reveals(fact.text))
        return "" if gives_away and not is_other else line

    def _is_quoted(self, text: str) -> bool:
        return self.fact.text.startswith(text.rstrip('…"')) or self.reveals(text)

    def _scrub_keywords(self, listed: str) -> str:
        return ", ".join(word for word in listed.split(", ") if self._only_here.isdisjoint(terms(word))) or NO_KEYWORDS


def _scrub_sources(layout: Layout, scrubber: _Scrubber) -> None:
    path = layout.state / "sources.jsonl"
    rows = [row for row, _ in read_rows(path) if row and row["fact"] != scrubber.fact.id]
    lines = [
        json.dumps(row | {"quote": scrubber.prose(row["quote"]) or "(purged)"}, ensure_ascii=False) + "\n"
        for row in rows
    ]
    write_atomically(path, "".join(lines).encode())


def _remove_leftovers(layout: Layout) -> None:
    for folder in [layout.state / "sessions", *layout.state.glob("damaged-history-*")]:
        shutil.rmtree(folder, ignore_errors=True)
    for path in [
        *layout.state.glob("*-failure.json"),
        *layout.state.rglob(".*.tmp"),
        *layout.skills.glob("memory-*/**/.*.tmp"),
    ]:
        path.unlink(missing_ok=True)


def _elsewhere(layout: Layout, fact: Fact) -> list[str]:
    places = ["Your agent's own transcripts, and the provider of any model that was sent the text."]
    if fact.file.startswith(TRACKED):
        places.append(f"{layout.path(fact.file)}, which the repository tracks. Delete the line there.")
    if commits := project_git(layout.root, "log", "--all", "--format=%h", f"-S{fact.text}", "--", "*.md").split():
        places.append(f"The project's git history: {', '.join(commits[:10])}.")
        places += [
            f"The remote {name}, if those commits were pushed." for name in project_git(layout.root, "remote").split()
        ]
    return places
