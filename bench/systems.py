"""What is compared: memskills, two reduced forms of it, and two retrievers over the raw turns."""

import math
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote

import Stemmer

from bench.scenario import Json
from memory_skills import Memory
from memory_skills.store.description import LEAD_IN, listed_keywords
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.front_matter import (
    without_front_matter,
)
from memory_skills.text.words import terms

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

_STEMMER = Stemmer.Stemmer("english")
_STOP = set(
    """a an the and or but if of at by for with about to from in on into onto over as than then so too very just also
    not no nor i me my mine myself we us our ours you your yours he him his she her hers it its they them their theirs
    themselves himself herself this that these those there here what which who whom whose when where why how am is are
    was were be been being have has had having do does did doing done will would shall should can could may might must
    s t d ll m re ve don didn doesn isn wasn up down out off any some all both each other such own same more most
    during while before after again once""".split()
)


def content_words(text: str) -> list[str]:
    """The scorer's own tokenizer, which owes nothing to the product's."""
    return list(_STEMMER.stemWords([word for word in re.findall(r"[^\W_]+", text.lower()) if word not in _STOP]))


class System:
    def __init__(self, messages: list[Json]) -> None:
        self.messages = messages

    def brief(self, max_chars: int, now: datetime) -> str:
        return ""

    def load(self, prompt: str, max_chars: int, now: datetime) -> str:
        raise NotImplementedError

    def stored(self) -> list[tuple[str, str]]:
        """(category, text) of all that it holds as current."""
        return [("", message["content"]) for message in self.messages]


class Memskills(System):
    def __init__(self, messages: list[Json]) -> None:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (Path(self._folder.name) / ".git").mkdir()
        self.memory = Memory.init(self._folder.name)
        for _, session in groupby(messages, key=lambda message: message["session"]):
            self.memory.record(session)
            self.memory.consolidate()

    def brief(self, max_chars: int, now: datetime) -> str:
        return self.memory.brief(max_chars, now).text

    def load(self, prompt: str, max_chars: int, now: datetime) -> str:
        return self.memory.load(prompt, max_chars, now).text

    def stored(self) -> list[tuple[str, str]]:
        return [(fact.category, fact.text) for fact in self.memory.facts()]


class JournalOff(Memskills):
    def __init__(self, messages: list[Json]) -> None:
        with patch.dict(os.environ, MEMSKILLS_JOURNAL_MB="0"):
            super().__init__(messages)


class WholeFiles(JournalOff):
    """An agent without hooks: it reads, whole and with no budget, each file whose keywords the prompt has.

    From a skill that it has opened, it goes on to the topic files whose row in the table has such a keyword.
    """

    def brief(self, max_chars: int, now: datetime) -> str:
        return ""

    def load(self, prompt: str, max_chars: int, now: datetime) -> str:
        return "\n".join(without_front_matter(file.read_text("utf-8")) for file in self.opened(prompt))

    def opened(self, prompt: str) -> list[Path]:
        asked = set(terms(prompt))
        skills = [self.memory.path / f"memory-{category}" / "SKILL.md" for category in CATEGORIES]
        files = [file for file in skills if asked.intersection(terms(" ".join(listed_keywords(file))))]
        for file in files:  # which grows
            for name, link, row in re.findall(r"(?m)^\| \[(.*?)\.md\]\((.*?)\) \|(.*)", file.read_text("utf-8")):
                if name.startswith("topic-index") or asked.intersection(terms(row.partition(LEAD_IN)[2])):
                    files.append(file.parent / unquote(link))
        return files


class Bm25(System):
    def __init__(self, messages: list[Json]) -> None:
        super().__init__(messages)
        self.lines = [
            f"[{m['time'][:10]}] {m.get('name', m['role'])}: {' '.join(m['content'].split())}" for m in messages
        ]
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        documents = [self._words(line[13:]) for line in self.lines]
        average = sum(map(len, documents)) / len(documents)
        for place, words in enumerate(documents):
            for word, count in Counter(words).items():
                self._postings[word].append((place, 2.2 * count / (count + 1.2 * (0.25 + 0.75 * len(words) / average))))

    @staticmethod
    def _words(text: str) -> list[str]:
        # Outside English the baseline gets our tokenizer, without which it would find next to nothing.
        return terms(text) if re.search("[\u0400-\u04ff\u3040-\ud7a3]", text) else content_words(text)

    def ranking(self, prompt: str) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for postings in (self._postings[word] for word in dict.fromkeys(self._words(prompt))):
            rarity = math.log(1 + (len(self.lines) - len(postings) + 0.5) / (len(postings) + 0.5))
            for place, weight in postings:
                scores[place] += rarity * weight
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def load(self, prompt: str, max_chars: int, now: datetime) -> str:
        return _packed((self.lines[place] for place in self.ranking(prompt)), max_chars)


class Hybrid(Bm25):
    """BM25 and sentence embeddings, joined by reciprocal rank fusion."""

    def __init__(self, messages: list[Json]) -> None:
        super().__init__(messages)
        self._vectors = _encoder().encode([line[13:] for line in self.lines], normalize_embeddings=True)

    def ranking(self, prompt: str) -> list[int]:
        similarities = self._vectors @ _encoder().encode(prompt, normalize_embeddings=True)
        scores: dict[int, float] = defaultdict(float)
        for ranking in (super().ranking(prompt), (-similarities).argsort().tolist()):
            for rank, place in enumerate(ranking):
                scores[place] += 1 / (61 + rank)
        return sorted(scores, key=scores.__getitem__, reverse=True)


@cache
def _encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(EMBEDDING_MODEL)


def _packed(lines: Iterable[str], max_chars: int) -> str:
    kept = []
    for line in lines:
        if len(line) < max_chars:
            kept.append(line)
            max_chars -= len(line) + 1
    return "\n".join(kept)


SYSTEMS: dict[str, Callable[[list[Json]], System]] = {
    "memskills": Memskills,
    "journal-off": JournalOff,
    "whole-files": WholeFiles,
    "bm25": Bm25,
    "hybrid": Hybrid,
}
