"""Keeping a purged fact from coming back, by short hashes of its words."""

from memory_skills.store.facts import Fact, moment_of, now
from memory_skills.store.files import append_rows, read_rows
from memory_skills.store.journal import Message
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.plain import digest
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.words import terms

_PURGED = "purged.jsonl"


def without_purged(layout: Layout, messages: list[Message]) -> list[Message]:
    """An old transcript that is ingested later must not bring a purged fact back."""
    purged = _purged(layout)

    def cleaned(message: Message) -> Message:
        # Times are whole seconds, so what is said in the second of the purge counts as new.
        wanted = [marks for gone, marks in purged if moment_of(message.time) < gone]
        if not any(_states(part, wanted) for part in (split_sentences(message.content) if wanted else [])):
            return message
        kept = [part for part in split_sentences(own_words(message.content)) if not _states(part, wanted)]
        return message._replace(content=" ".join(kept))

    return [message for message in map(cleaned, messages) if message.content]


def without_purged_lines(layout: Layout, text: str) -> str:
    """Nor must a file that is imported again."""
    wanted = [marks for _, marks in _purged(layout)]
    return "".join(line for line in text.splitlines(keepends=True) if not _states(line, wanted)) if wanted else text


def without_purged_bullets(layout: Layout, data: bytes) -> bytes:
    file, wanted = MarkdownFile(data), [marks for _, marks in _purged(layout)]
    file.edit({fact.bullet for fact in file.facts("") if _marks(fact.text) in wanted} if wanted else ())
    return file.to_bytes()


def purged_since(layout: Layout, facts: list[Fact]) -> list[Fact]:
    """Those that were purged here after they were said."""
    purged = _purged(layout)
    said = ((fact, _marks(fact.text)) for fact in facts if purged)
    return [fact for fact, own in said if any(own == marks and fact.moment <= gone for gone, marks in purged)]


def note_purge(layout: Layout, wordings: list[Fact]) -> None:
    sentences = [_marks(sentence) for fact in wordings for sentence in split_sentences(fact.text)]
    marked = [_marks(fact.text) for fact in wordings] + [marks for marks in sentences if len(marks) > 2]
    distinct = sorted({tuple(sorted(marks)) for marks in marked})
    append_rows(layout.state / _PURGED, [{"gone": now(), "marks": marks} for marks in distinct])


def _purged(layout: Layout) -> list[tuple[float, set[str]]]:
    rows = [row for row, _ in read_rows(layout.state / _PURGED) if row.get("marks")]
    return [(moment_of(row.get("gone", "")), set(row["marks"])) for row in rows]


def _states(sentence: str, purged: list[set[str]]) -> bool:
    said = _marks(sentence)
    return any(len(marks & said) >= 0.6 * len(marks) for marks in purged)


def _marks(text: str) -> set[str]:
    """Short enough that each fits many words."""
    return {digest(term)[:3] for term in terms(without_pinned_dates(text))}
