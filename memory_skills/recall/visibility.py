"""The one answer to "is this fact visible?", for a person's lists and for each text that an agent is sent."""

from collections.abc import Callable, Collection
from datetime import date
from functools import cached_property

from memory_skills.recall.code.notes import gone_from_code
from memory_skills.recall.index import Index
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import (
    FORGOTTEN,
    NO_WORDS,
    PENDING,
    SUPERSEDED,
    Fact,
    Note,
    Tombstone,
    is_former_wording,
    is_time,
)
from memory_skills.store.layout import Layout
from memory_skills.text.dates import end_date

# Who asks. Each sees less than the one before it.
IN_LISTS, ON_PROMPT, WITH_FILE, IN_BRIEF = range(4)


class Visibility:
    def __init__(self, index: Index, layout: Layout, today: date | None = None) -> None:
        self.retired = Retired(index)
        self._layout, self._today = layout, today or date.today()

    def is_visible(self, fact: Fact, where: int) -> bool:
        """A new way to hide a fact is a row of `_HIDDEN_FROM`."""
        return not any(hides(self, fact) for first, hides in _HIDDEN_FROM if where >= first)

    def _is_a_trace(self, fact: Fact) -> bool:
        """What a purge has left, or the former wording of a line that still stands."""
        return isinstance(fact, Tombstone) and (fact.text == NO_WORDS or is_former_wording(fact))

    def _is_pending(self, fact: Fact) -> bool:
        return fact.status == PENDING

    def _is_forgotten(self, fact: Fact) -> bool:
        """It, or what took its place."""
        return (self.retired.behind(fact) or fact).status == FORGOTTEN

    def _is_unjudged(self, fact: Fact) -> bool:
        """A note that asks to forget, that waits to correct something, or that is only the agent's word."""
        if not isinstance(fact, Note):
            return False
        is_trusted, is_request = fact.origin == "user" or fact.is_command, fact.is_retraction or bool(fact.about)
        return not is_trusted or is_request or (fact.is_tentative and not fact.replaces)

    def _is_overruled(self, fact: Fact) -> bool:
        return self.retired.is_overruled(fact)

    def _is_replaced(self, fact: Fact) -> bool:
        """Also by a note that is not filed yet. A prompt may still ask for it, and gets it marked."""
        return fact.status == SUPERSEDED or fact.id in self.retired.hidden

    def _has_ended(self, fact: Fact) -> bool:
        return bool(ended_on(fact, self._today))

    def _has_left_the_code(self, fact: Fact) -> bool:
        return fact.id in self._gone_from_code

    @cached_property
    def _gone_from_code(self) -> Collection[str]:
        return gone_from_code(self._layout)


_HIDDEN_FROM: tuple[tuple[int, Callable[[Visibility, Fact], bool]], ...] = (
    (IN_LISTS, Visibility._is_a_trace),
    (ON_PROMPT, Visibility._is_pending),
    (ON_PROMPT, Visibility._is_forgotten),
    (ON_PROMPT, Visibility._is_unjudged),
    (WITH_FILE, Visibility._is_replaced),
    (IN_BRIEF, Visibility._has_ended),
    (IN_BRIEF, Visibility._has_left_the_code),
    (ON_PROMPT, Visibility._is_overruled),  # last, since it asks the index
)


def ended_on(fact: Fact, today: date) -> str:
    """Its last day, if that has passed."""
    end = fact.ends or end_date(fact.text, fact.date)
    return end if is_time(end) and end < today.isoformat() else ""
