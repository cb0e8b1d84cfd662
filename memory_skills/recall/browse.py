"""Paging through the facts by filter and by typed words, with the count behind each filter."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from memory_skills.errors import MemskillsError
from memory_skills.recall.index import SECTION, Index
from memory_skills.recall.search import STATUSES, search
from memory_skills.recall.visibility import IN_LISTS, Visibility
from memory_skills.store.facts import FORGOTTEN, Fact, Tombstone, moment_of
from memory_skills.store.layout import Layout
from memory_skills.store.topic_names import topics_of
from memory_skills.text.words import folded, stem

FILTERS = ("category", "topic", "tag", "scope")
_SHORTEST_STEM = 4
_CLOSEST = 20
_AROUND_WORDS = "\"'“”,;?!"

Labels = dict[str, tuple[str, ...]]  # a fact's values under each filter


@dataclass(frozen=True)
class Listing:
    facts: list[Fact]  # one page, newest first
    total: int
    counts: dict[str, Counter[str]]  # for each filter, what each of its values would leave
    topics: dict[str, str]  # by the id of a fact on the page
    words: list[str]  # what was looked for
    is_approximate: bool  # no fact has all the words, so these are the closest, best first


def browse(
    index: Index, layout: Layout, query: str, status: str, pinned: bool, chosen: Mapping[str, str], page: slice
) -> Listing:
    if status not in (known := (*STATUSES, FORGOTTEN, "all", SECTION)):
        raise MemskillsError(f"There is no status {status!r}. Choose one of {', '.join(known)}.")
    outlines = _deleted(index) if status == FORGOTTEN else index.outlines(STATUSES if status == "all" else [status])
    visibility = Visibility(index, layout)
    outlines = {doc: fact for doc, fact in outlines.items() if visibility.is_visible(fact, IN_LISTS)}
    topics = topics_of(layout, outlines.values())
    if pinned:
        ids = {fact.id for fact in index.pinned()}
        outlines = {doc: fact for doc, fact in outlines.items() if fact.id in ids}
    words = search_words(query)
    docs = [doc for doc, fact in outlines.items() if _has_all(fact, words)]
    if is_approximate := bool(words) and not docs:
        doc_of = {fact.id: doc for doc, fact in outlines.items()}
        docs = list(dict.fromkeys(doc_of[fact.id] for fact in search(index, query, _CLOSEST) if fact.id in doc_of))
    docs, counts = _filtered({doc: _labels(outlines[doc], topics) for doc in docs}, chosen)
    whole = index.facts_at(docs[page])
    facts = [whole[doc] for doc in docs[page] if doc in whole]
    shown_topics = {fact.id: topics[fact.id] for fact in facts if fact.id in topics}
    return Listing(facts, len(docs), counts, shown_topics, words, is_approximate and bool(docs))


def _deleted(index: Index) -> dict[int, Fact]:
    """The last to go comes first."""
    found = index.facts_at(index.outlines([FORGOTTEN]))
    gone = {doc: moment_of(fact.gone) for doc, fact in found.items() if isinstance(fact, Tombstone)}
    docs = sorted(gone, key=lambda doc: (gone[doc], doc), reverse=True)
    return {doc: found[doc] for doc in docs}


def search_words(query: str) -> list[str]:
    return [_opening(word.strip(_AROUND_WORDS) or word) for word in folded(query).split()]


def _opening(word: str) -> str:
    """ "migrations" also finds "migration" and "migrate"."""
    root = stem(word)
    return root if word.isalpha() and len(root) >= _SHORTEST_STEM and word.startswith(root) else word


def _has_all(fact: Fact, words: list[str]) -> bool:
    if not words:
        return True
    text = folded(" ".join([fact.text, *fact.tags]))
    return words == [fact.id] or all(word in text for word in words)


def _labels(fact: Fact, topics: dict[str, str]) -> Labels:
    topic = (topics[fact.id],) if fact.id in topics else ()
    return {"category": (fact.category,), "topic": topic, "tag": fact.tags, "scope": (fact.scope,)}


def _filtered(labels: dict[int, Labels], chosen: Mapping[str, str]) -> tuple[list[int], dict[str, Counter[str]]]:
    """A filter's counts leave that filter out, so that its other values stay on offer."""
    passing = {name: {doc for doc, own in labels.items() if value in own[name]} for name, value in chosen.items()}

    def remaining(but: str = "") -> set[int]:
        return set(labels).intersection(*(docs for name, docs in passing.items() if name != but))

    counts = {name: Counter(value for doc in remaining(name) for value in labels[doc][name]) for name in FILTERS}
    kept = remaining()
    return [doc for doc in labels if doc in kept], counts
