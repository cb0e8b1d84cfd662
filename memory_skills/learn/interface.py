"""What an engine is given and what it proposes. Code checks every proposal before anything is stored."""

from dataclasses import dataclass
from typing import Literal, Protocol

from memory_skills.capture.messages import Message
from memory_skills.store.facts import Fact


@dataclass
class Turn:
    """A user's message and the agent's reply. One of them may be missing."""

    user: Message | None = None
    agent: Message | None = None
    earlier_user: str = ""
    earlier_agent: str = ""


@dataclass(frozen=True)
class Note:
    text: str
    category: str
    quote: str
    source: Message
    tags: tuple[str, ...] = ()
    retracts: bool = False  # the text says what to forget
    is_tentative: bool = False  # worth keeping only if it corrects a fact
    about: str = ""  # words of the talk that a bare correction answers
    is_unsure: bool = False  # it may be passing talk


@dataclass(frozen=True)
class Verdict:
    action: Literal["add", "same", "replace"]
    facts: tuple[Fact, ...] = ()
    doubted: tuple[Fact, ...] = ()  # those that an added note may correct


class Engine(Protocol):
    batch_size: int

    def summarize(self, turns: list[Turn]) -> list[Note]:
        """What is worth remembering in these turns."""

    def classify(self, note: Fact, related: list[Fact]) -> Verdict:
        """Whether the note is new, repeats one of the facts, or conflicts with some. The newer side will win."""
