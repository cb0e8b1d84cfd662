"""A fact, and the kinds that have more to them: a note, a tombstone, a question, a section, a remark."""

from collections.abc import Mapping
from datetime import UTC, datetime
from operator import attrgetter

from memory_skills.lean import dataclass, replace
from memory_skills.store.filenames import OWN, TEAMS, USERS
from memory_skills.text.plain import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

MAX_FACT_CHARS = 4000
MAX_TAGS = 20
MAX_TAG_CHARS = 60

ACTIVE = "active"
SUPERSEDED = "superseded"
PENDING = "pending"
NOTED = "noted"  # still in scratch
FORGOTTEN = "forgotten"

# Why a fact is in the list of forgotten ones, where it was not simply asked for.
BY_HAND, UNDONE, REJECTED, PURGED = "hand", "undone", "rejected", "purged"

NO_WORDS = "…"  # the text of a line that only hides its id


@dataclass(frozen=True)
class Fact:
    """A new field goes in the second group, with its key in `bullets.py`. It is text, or a flag named `is_…`."""

    id: str
    text: str
    category: str
    status: str = ACTIVE
    time: str = ""  # when it was said, ISO 8601; empty for a bullet typed without a date
    tags: tuple[str, ...] = ()
    origin: str = "user"
    replaces: tuple[str, ...] = ()
    until: str = ""  # the day on which it was superseded

    speaker: str = ""
    is_pinned: bool = False
    is_always: bool = False  # a model judged that every session needs it
    is_unsure: bool = False  # it may be passing talk
    ends: str = ""  # the last day on which it holds
    doubts: tuple[str, ...] = ()  # ids of earlier facts that it may correct, but not surely enough to replace them
    share: str = ""  # "yes" or "no", where its owner has chosen
    over: str = ""  # the seal of a line in the team's files, to which it is a change that is not written yet
    wanted_scope: str = ""  # where it is to go, once it is stored or approved
    imported_from: str = ""  # a digest of the file's name
    seen_by: str = ""  # the hosts that load that file by themselves
    aside: str = ""  # a person's own comment at the end of the line
    unknown_fields: tuple[tuple[str, str], ...] = ()

    # Known from where it stands, and not written in it.
    layer: str = OWN
    file: str = ""
    bullet: str = ""  # exactly as it stands in the file
    under: str = ""  # the words of the bullet that it goes on from
    is_undated: bool = False  # so its time is the file's

    @classmethod
    def of(cls, fact: "Fact") -> "Self":
        """The same statement as this kind, to be written anew."""
        return cls(*_KEPT_BY_EVERY_KIND(fact))

    @property
    def date(self) -> str:
        return self.time[:10]

    @property
    def moment(self) -> float:
        return moment_of(self.time)

    @property
    def scope(self) -> str:
        return "user" if self.layer == USERS else "project"

    @property
    def is_tracked(self) -> bool:
        return self.layer == TEAMS


# The fields that a correction takes over from what it replaces, unless it has its own.
INHERITED = ("is_pinned", "is_always")
_KEPT_BY_EVERY_KIND = attrgetter(*Fact.__match_args__[: Fact.__match_args__.index("under")])


@dataclass(frozen=True)
class Note(Fact):
    """A statement on its way into the memory: from a turn, `add` or an import. One from a turn waits in scratch."""

    session: str = ""
    turn: str = ""  # the message's id; empty for what was added on purpose
    host: str = ""
    model: str = ""  # the one that it was said to
    worded: str = ""  # the model that wrote it
    quote: str = ""  # the words that it rests on, if they are not its text
    cited: str = ""  # the other side's words that it rests on too
    cited_from: str = ""  # their origin, time and message id
    about: str = ""  # words of the talk that a bare correction answers
    is_asked: bool = False  # the user asked for it to be remembered
    is_retraction: bool = False  # the text says what to forget
    is_tentative: bool = False  # kept only if it corrects a fact, or was said before
    is_command: bool = False  # a command that failed, with the form that worked
    is_imported: bool = False  # by the user's hand


@dataclass(frozen=True)
class Tombstone(Fact):
    """What was forgotten. It keeps the turns behind it from loading, and has all that `restore` needs."""

    gone: str = ""  # when; only what is said after it can bring the fact back
    why: str = ""
    was: str = ""  # the id of the line that had this wording before a hand edit


@dataclass(frozen=True)
class Question(Fact):
    """Waits in review to ask what the user meant, and states nothing of its own."""

    forgets: str = ""  # the id of the fact that approving it forgets
    offer: str = ""  # the id of the note of which it is one reading


@dataclass(frozen=True)
class Section(Fact):
    """A piece of an imported document."""

    source: str = ""
    heading: str = ""


@dataclass(frozen=True)
class Remark(Fact):
    """A sentence from the journal, as a search returns it."""

    session: str = ""


def why_gone(fact: Fact) -> str:
    """Empty for one that is not forgotten, or was simply asked to be."""
    return fact.why if isinstance(fact, Tombstone) else ""


def is_former_wording(fact: Fact) -> bool:
    return isinstance(fact, Tombstone) and bool(fact.was)


def in_scope(fact: Fact, scope: str) -> Fact:
    return replace(fact, layer=USERS if scope == "user" else OWN)


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def moment_of(time: str) -> float:
    """Seconds since 1970; 0 when the time is unknown, so that anything dated is newer."""
    try:
        parsed = datetime.fromisoformat(time)
    except ValueError:
        return 0.0
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def is_time(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True


def ancestors(fact: Fact, replaced: Mapping[str, tuple[str, ...]]) -> list[str]:
    """The ids of what it replaced, of what those replaced, and so on. `replaced` has each fact's, by its id."""
    found = list(fact.replaces)
    for fact_id in found:  # which grows as it is walked
        found += [older for older in replaced.get(fact_id, ()) if older not in found]
    return found


def new_id(*parts: str) -> str:
    """The same parts give the same id. It ends in a digit, which tells it from a word in someone's comment."""
    number = int(digest(*parts), 16)
    letters = "".join("abcdefghijkmnpqrstuvwxyz23456789"[number >> shift & 31] for shift in range(0, 35, 5))
    return f"{letters}{(number >> 35) % 10}"
