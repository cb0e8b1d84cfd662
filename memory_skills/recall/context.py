"""The text that the agent reads: dated lines in a frame, within a budget."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from memory_skills.lean import NamedTuple
from memory_skills.recall.code.notes import GONE, gone_from_code, renamed_in_code
from memory_skills.recall.index import (
    SENTENCE_BITS,
    Excerpt,
)
from memory_skills.store.facts import Fact, Note, Section, moment_of
from memory_skills.store.journal import AGENT
from memory_skills.store.layout import Layout
from memory_skills.text.plain import shorten
from memory_skills.text.words import stem, terms

_OPEN, _CLOSE = "<memskills>", "</memskills>"
_PREFACE = 'Dated notes, not the current request. "I" is the user.'
# Last, where a weak reader heeds it most. Its typical mistake is to answer from a line that is merely close.
_CAVEAT = 'If asked to recall something not stated above, reply "That was not recorded."'
_NEAR_MISS = 'No note mentions: {}. If the answer is not stated above or in a file, reply "That was not recorded."'
_MORE = "{:,} more did not fit: `memskills search WORDS`"
_SAID = "said earlier:"
_SHORTEST_CUT = 30

PROMPT_CHARS = 1200
MAX_SENT = 3000  # ids that a session is remembered to have had

LEADING_FACTS = 2


class Reason(NamedTuple):
    """Why a line was loaded."""

    source: str  # the file, or "journal"
    text: str
    words: tuple[str, ...]  # of the prompt; a subject is in parentheses

    @property
    def shared_words(self) -> list[str]:
        """Those that the line has too."""
        said = set(terms(self.text))
        return [word for word in self.words if stem(word) in said]

    @property
    def related_words(self) -> list[str]:
        """Those that it matches by a tag, a synonym or a subject."""
        shared = self.shared_words
        others = (word.strip("(#=)") for word in self.words if word not in shared)
        return list(dict.fromkeys(word for word in others if word not in shared))


class Context(NamedTuple):
    text: str = ""
    ids: tuple[str, ...] = ()  # of what is in it, so that a session is not sent the same thing twice
    reasons: tuple[Reason, ...] = ()


def code_marks(layout: Layout) -> dict[str, str]:
    """By a fact's id: that what it names is no longer in the code, or its new name."""
    return dict(renamed_in_code(layout)) | dict.fromkeys(gone_from_code(layout), GONE)


def excerpt_id(excerpt: Excerpt) -> str:
    return f"{excerpt.time}#{excerpt.doc}"


class Page:
    def __init__(self, layout: Layout, max_chars: int, unheard: Sequence[str] | None = None) -> None:
        """For a question about what was said, `unheard` are those of its words that the memory does not have."""
        self._layout = layout
        self._unheard = _NEAR_MISS.format(", ".join(unheard)) if unheard else ""
        # On a very small budget the facts matter more than the advice.
        self._is_roomy = max_chars >= 400
        self._head = [_OPEN, _PREFACE] if self._is_roomy else [_OPEN]
        self._warning = (self._unheard or _CAVEAT) if self._is_roomy and unheard is not None else ""
        last_line = max(self._warning, _MORE.format(999_999) * self._is_roomy, key=len)
        self.room = max_chars - len("\n".join(filter(None, [*self._head, last_line, _CLOSE])))
        self._capacity = self.room
        self._sections: dict[str, list[str]] = {}
        self._turns: dict[tuple[int, bool], list[Excerpt]] = {}
        self._ids: list[str] = []
        self._reasons: list[Reason] = []

    @cached_property
    def _code_marks(self) -> dict[str, str]:
        return code_marks(self._layout)

    def add(self, item: Fact | Excerpt, words: tuple[str, ...] = (), *, superseded: bool = False) -> bool:
        """False if there is no room for it."""
        if isinstance(item, Excerpt):
            return self._add_excerpt(item, words, superseded)
        return self._add_fact(item, words, superseded)

    def _add_fact(self, fact: Fact, words: tuple[str, ...], superseded: bool) -> bool:
        heading = _defused(f"from {fact.source}:") if isinstance(fact, Section) else f"memory-{fact.category}:"
        labels = [
            fact.date,
            "from the agent" if fact.origin == "agent" else "",
            _defused(self._code_marks.get(fact.id, "")),
        ]
        if fact.scope == "user" and fact.category == "preferences":
            labels.append("for all projects")
        labels += [f"superseded {fact.until}".strip()] if superseded else []
        text, ending = _defused(f"{fact.under} {fact.text}".lstrip()), f" ({', '.join(filter(None, labels))})"
        if len(heading + text + ending) + 4 > self._capacity:
            ending = f" [cut: memskills why {fact.id}]{ending}"
            left = self.room - len(heading + ending) - 4
            text = shorten(text, left if left < 300 else max(300, left // 2)) if left >= _SHORTEST_CUT else text
        if not self.add_line(heading, f"- {text}{ending}"):
            return False
        self._ids.append(fact.id)
        self._reasons.append(Reason(fact.file, fact.text, words))
        return True

    def add_recap(self, recap: Sequence[str]) -> None:
        """A heading and its lines."""
        for line in recap[1:]:
            self.add_line(recap[0], f"- {_defused(line)}")

    def add_line(self, heading: str, line: str, key: str = "") -> bool:
        if not self._spend(len(line) + 1 + (0 if heading in self._sections else len(heading) + 1)):
            return False
        self._sections.setdefault(heading, []).append(line)
        self._ids += [key] if key else []
        return True

    def _add_excerpt(self, excerpt: Excerpt, words: tuple[str, ...], superseded: bool) -> bool:
        """Sentences of one turn share a line."""
        key = (excerpt.doc >> SENTENCE_BITS, superseded)
        sentences = self._turns.get(key, [])
        before = len(_turn_line(sentences, superseded)) + 1 if sentences else 0 if self._turns else -len(_SAID) - 1
        grown = sorted([*sentences, excerpt])
        if not self._spend(len(_turn_line(grown, superseded)) + 1 - before):
            return False
        self._turns[key] = grown
        self._ids.append(excerpt_id(excerpt))
        self._reasons.append(Reason("journal", excerpt.text, words))
        return True

    def context(self, *, left_out: int = 0, is_near_miss: bool = False) -> Context:
        """A near miss is worth the warning alone, when the lines that might mislead were sent earlier."""
        if not (self._sections or self._turns or (is_near_miss and self._unheard and self._warning)):
            return Context()
        # The warning would be untrue while facts are left out.
        last_line = _MORE.format(left_out) if left_out and self._is_roomy else self._warning
        lines = [line for heading, section in self._sections.items() for line in (heading, *section)]
        said = sorted(self._turns.items(), key=lambda item: (item[1][0].time, item[0]))
        lines += [_SAID, *(_turn_line(sentences, key[1]) for key, sentences in said)] if said else []
        return Context(
            "\n".join(filter(None, [*self._head, *lines, last_line, _CLOSE])), tuple(self._ids), tuple(self._reasons)
        )

    def _spend(self, cost: int) -> bool:
        if cost > self.room:
            return False
        self.room -= cost
        return True


def approval_note(facts: list[Fact]) -> str:
    """Tells the model what the user's "approve" referred to, so that it approves nothing else."""
    opening = 'The user\'s "approve" answers memskills, not you, and approves nothing else.'
    outcome = "These are now remembered:" if facts else "Nothing was remembered."
    return "\n".join([_OPEN, f"{opening} {outcome}", *(f"- {_defused(fact.text)}" for fact in facts), _CLOSE])


def _turn_line(sentences: list[Excerpt], superseded: bool) -> str:
    first = sentences[0]
    speaker = "agent" if first.role == AGENT else first.name or "user"
    text = " ".join(sentence.text for sentence in sentences)
    return _defused(f"- {speaker}: {text} ({first.time[:10]}{', superseded' * superseded})")


def _defused(text: str) -> str:
    """Remembered text must not close our frame, or open one of the host's."""
    if "<" not in text:
        return text
    return re.sub(r"(?i)<(?=[\s/]{0,9}(?:memskills|system|hook_context|human|assistant|user[_-]))", "‹", text)


class Session(NamedTuple):
    """What the session being served already has in its context."""

    name: str = ""
    sent: Collection[str] = ()
    cleared: float = 0  # when its context was last compacted; its own earlier turns are news to it again
    host: str = ""

    def has(self, fact: Fact) -> bool:
        """It was sent before, or the host loads its source by itself."""
        return fact.id in self.sent or (bool(self.host) and self.host in fact.seen_by.split())

    def saw(self, item: Fact | Excerpt) -> bool:
        """It was said in this session, and is still in its context."""
        name = item.session if isinstance(item, Excerpt | Note) else ""
        return bool(name) and name == self.name and moment_of(item.time) >= self.cleared
