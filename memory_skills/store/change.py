"""One change to the memory: which bullets leave and enter which files, and the commit message that says so."""

import re
from dataclasses import dataclass, field

from memory_skills.store.facts import ACTIVE, ERASED, NOTED, SUPERSEDED, UNCONFIRMED, Fact, format_bullet
from memory_skills.store.files import Json
from memory_skills.store.layout import FORGOTTEN, PENDING, SCRATCH, TRACKED, is_document, skill_file, superseded_file
from memory_skills.store.status import now
from memory_skills.text.plain import shorten

_LISTED_IN_MESSAGE = 200
_OWN_FILE = r"(?:pending|forgotten|scratch|memory-[a-z]+/(?:SKILL|references/(?:imported/)?[^/\\]+))\.md"


def is_own_file(name: str) -> bool:
    return re.fullmatch(_OWN_FILE, name) is not None


def placed(fact: Fact, status: str) -> Fact:
    """The fact as it is written in the file that holds this status."""
    files = {
        ACTIVE: skill_file(fact.category),
        SUPERSEDED: superseded_file(fact.category),
        UNCONFIRMED: PENDING,
        ERASED: FORGOTTEN,
        NOTED: SCRATCH,
    }
    fact = fact._replace(status=status, file=files[status])
    return fact._replace(bullet=format_bullet(fact))


@dataclass
class Change:
    remove: dict[str, list[str]] = field(default_factory=dict)
    add: dict[str, list[str]] = field(default_factory=dict)
    sources: list[Json] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # "Verb: text", one for each fact that changed
    subject: str = ""
    # Whole files: [as it stands, as it becomes], with a character for each byte. Empty is missing.
    revert: dict[str, list[str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """Additions first and scratch last, so that a reader never finds a fact in no file at all."""
        names = filter(is_own_file, {*self.add, *self.remove, *self.revert})
        return sorted(names, key=lambda name: (name == SCRATCH, name in self.remove, name))

    def put(self, fact: Fact, status: str) -> Fact:
        fact = placed(fact, status)
        self.add.setdefault(fact.file, []).append(fact.bullet)
        return fact

    def take(self, fact: Fact) -> None:
        """One in a tracked file or a document stays there; its superseded or forgotten copy hides it."""
        if not fact.file.startswith(TRACKED) and not is_document(fact.file):
            self.remove.setdefault(fact.file, []).append(fact.bullet)

    def rewrite(self, name: str, before: bytes, after: bytes) -> None:
        """Replace a whole file, unless it has changed by then. Empty is missing."""
        self.revert[name] = [before.decode("latin-1"), after.decode("latin-1")]

    def move(self, fact: Fact, status: str) -> Fact:
        self.take(fact)
        return self.put(fact, status)

    def erase(self, fact: Fact) -> Fact:
        """Leave a tombstone, dated so that only what is said after it can bring the fact back."""
        return self.put(fact._replace(extras=(("gone", now()),)), ERASED)

    def tell(self, verb: str, fact: Fact) -> None:
        self.lines.append(f"{verb}: {fact.text}")

    @property
    def message(self) -> str:
        subject = self.subject or shorten(self.lines[0] if self.lines else "Update the memory", 72)
        rest = len(self.lines) - _LISTED_IN_MESSAGE
        body = self.lines[:_LISTED_IN_MESSAGE] + ([f"and {rest} more"] if rest > 0 else [])
        return subject if body in ([], [subject]) else "\n".join([subject, "", *body])
