"""All that can be proposed for the facts, by an engine or by a person. `apply` alone carries it out."""

from dataclasses import dataclass

from memory_skills.recall.recaps import Recap
from memory_skills.store.facts import Fact
from memory_skills.store.sources import Source


@dataclass(frozen=True)
class Add:
    fact: Fact
    evidence: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Confirm:
    """A stored fact was said again."""

    fact: Fact
    said: Add


@dataclass(frozen=True)
class Revise:
    """One for one corrects, several for one merges, one for several splits."""

    old: tuple[Fact, ...]
    new: tuple[Add, ...]
    is_merge: bool = False  # the old ones were true, and are only said better


@dataclass(frozen=True)
class Retract:
    fact: Fact
    said: Add | None = None  # the request, if it was made in words


@dataclass(frozen=True)
class Ask:
    """What was meant is unclear, so nothing changes until the user chooses in `review`."""

    options: tuple[Revise | Retract, ...]
    said: Add


@dataclass(frozen=True)
class Propose:
    """A skill, or a change to one. It is no fact, so `drafter.py` holds it for review, and not `apply`."""

    name: str
    text: str
    before: str = ""  # the text that it changes
    is_taught: bool = False


Operation = Add | Confirm | Revise | Retract | Ask | Recap
