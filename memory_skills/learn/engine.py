"""What an engine is given and what it proposes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from memory_skills.learn.known import Known
from memory_skills.learn.notes import Draft
from memory_skills.learn.operations import Operation, Propose
from memory_skills.learn.procedures.episodes import Episode
from memory_skills.store.facts import Fact, Note
from memory_skills.store.journal import Message

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and its size


@dataclass
class Turn:
    """A user's message and the agent's reply, of which one may be missing, and the exchange before them."""

    user: Message | None = None
    agent: Message | None = None
    earlier_user: Message | None = None
    earlier_agent: Message | None = None


@dataclass(frozen=True)
class Learned:
    """A stored fact, with what it was learned from."""

    fact: Fact
    quote: str
    turn: Turn  # empty once the journal has let it go
    is_worded: bool  # by a model
    was_repeated: bool  # in another session


class Engine(Protocol):
    name: str
    batch_size: int  # turns

    def summarize(self, turns: list[Turn], known: Known) -> list[Draft]:
        """Layer 1: what is worth remembering in these turns of one session."""

    def reconcile(self, session: str, notes: list[Note], known: Known) -> Iterator[Operation]:
        """Layer 2: what a session's notes do to the facts, and its recap. `known` follows each operation."""

    def procedures(self, episode: Episode, known: Known) -> list[Propose]:
        """The skills that these turns teach or correct. Most teach none."""

    def review(self, learned: list[Learned], changeable: set[str], known: Known) -> Iterator[Operation]:
        """Judge stored facts again. A fact whose id is not in `changeable` is a person's, and stays."""

    def describe(self, files: dict[str, list[str]]) -> dict[str, str]:
        """A line on what each of these lists of facts is about, if it can write one."""


def silent(step: str, done: int, size: int) -> None:
    """Progress that nobody watches."""
