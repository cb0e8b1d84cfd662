"""One change to the memory: which bullets leave and enter which files, and the commit message that says so."""

from dataclasses import dataclass, field
from typing import Literal

from memory_skills.lean import replace
from memory_skills.store.bullets import KIND_OF_STATUS, format_bullet, parse_bullet
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    NOTED,
    PENDING,
    SUPERSEDED,
    Fact,
    Question,
    Section,
    Tombstone,
    in_scope,
    now,
)
from memory_skills.store.filenames import (
    FORGOTTEN_FILE,
    OF_USER,
    PENDING_FILE,
    SCRATCH_FILE,
    is_own_file,
    layer_of,
    skill_file,
    superseded_file,
)
from memory_skills.store.files import Json
from memory_skills.store.markdown import MarkdownFile, skeleton
from memory_skills.text.plain import shorten

# A purge finds a fact in commit messages by these.
Verb = Literal[
    "Learn", "Edit", "Forget", "Merge", "Name", "Move", "Pin", "Unpin", "Replace", "Write", "Approve",
    "Hold for review", "File as past", "Reject", "Restore", "Share", "Unshare",
    "Propose skill", "Approve skill", "Reject skill", "Edit skill", "Remove skill",
]  # fmt: skip
_LISTED_IN_MESSAGE = 200


def placed(fact: Fact, status: str) -> Fact:
    """The fact as it is written in the file that holds this status. One of the user's store stays there."""
    files = {
        ACTIVE: skill_file(fact.category),
        SUPERSEDED: superseded_file(fact.category),
        PENDING: PENDING_FILE,
        FORGOTTEN: FORGOTTEN_FILE,
        NOTED: SCRATCH_FILE,
    }
    is_users = fact.scope == "user" and status not in (PENDING, NOTED)
    file = (OF_USER if is_users else "") + files[status]
    # So a note's quote never gets into a skill file.
    kind = Question if isinstance(fact, Question) and status == PENDING else KIND_OF_STATUS.get(status, Fact)
    fact = fact if type(fact) is kind and kind is not Fact else kind.of(fact)
    fact = replace(fact, status=status, layer=layer_of(file), file=file)
    return replace(fact, bullet=format_bullet(fact))


def tombstone(fact: Fact, why: str = "", gone: str = "") -> Fact:
    return placed(replace(Tombstone.of(fact), gone=gone or now(), why=why), FORGOTTEN)


def revived(fact: Fact) -> Fact:
    return replace(Fact.of(fact), until="")


@dataclass
class Change:
    """Saved as JSON until it is carried out, so the names of its fields are part of the format."""

    remove: dict[str, list[str]] = field(default_factory=dict)
    add: dict[str, list[str]] = field(default_factory=dict)
    sources: list[Json] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # "Verb: text", one for each fact that changed
    subject: str = ""
    reworded: dict[str, list[str]] = field(default_factory=dict)  # each bullet, then what takes its place
    restored: dict[str, list[str]] = field(default_factory=dict)  # some lines, then those that go below them
    summaries: dict[str, str] = field(default_factory=dict)  # the line under a file's title
    agents: list[str] = field(default_factory=list)  # the hosts to which it was said
    undoes: int = 0  # how many commits back the one is that it reverts
    # Whole files: [as it stands, as it becomes], with a character for each byte. Empty is missing.
    rewrites: dict[str, list[str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """Additions first and scratch last, so that a reader never finds a fact in no file at all."""
        edits = (self.add, self.remove, self.reworded, self.restored, self.summaries, self.rewrites)
        names = filter(is_own_file, {name for edit in edits for name in edit})
        return sorted(
            names, key=lambda name: (name == SCRATCH_FILE, name in self.remove, name.endswith("/SKILL.md"), name)
        )

    def for_user(self) -> "Change":
        """The part that is in the user's store, under the names that it has there."""

        def part(files: dict[str, list[str]]) -> dict[str, list[str]]:
            return {name.removeprefix(OF_USER): some for name, some in files.items() if name.startswith(OF_USER)}

        add, remove = part(self.add), part(self.remove)
        # The project's facts must not leave it in a commit message either.
        texts = {parse_bullet(bullet, "").text for some in (*add.values(), *remove.values()) for bullet in some}
        return Change(
            remove,
            add,
            reworded=part(self.reworded),
            restored=part(self.restored),
            lines=[line for line in self.lines if line.partition(": ")[2] in texts],
        )

    def put(self, fact: Fact, status: str) -> Fact:
        fact = placed(fact, status)
        if fact.file in self.rewrites:  # which would pass over any other edit
            file = MarkdownFile(self.rewrites[fact.file][1].encode("latin-1") or skeleton(fact.file))
            file.edit(add=[fact.bullet])
            self.rewrites[fact.file][1] = file.to_bytes().decode("latin-1")
        else:
            self.add.setdefault(fact.file, []).append(fact.bullet)
        return fact

    def take(self, fact: Fact) -> None:
        """One in a tracked file or a document stays there; its superseded or forgotten copy hides it."""
        if not fact.is_tracked and not isinstance(fact, Section):
            self.remove.setdefault(fact.file, []).append(fact.bullet)

    def reword(self, fact: Fact, bullet: str) -> None:
        """In its place, so that it stays in its topic."""
        # This change may itself have written the line.
        for lines in (self.add.get(fact.file, []), self.reworded.get(fact.file, [])):
            lines[:] = [bullet if line == fact.bullet else line for line in lines]
        self.reworded.setdefault(fact.file, []).extend([fact.bullet, bullet])

    def put_in_place_of(self, old: Fact, new: Fact) -> Fact:
        """Active, and on the old one's line if it stays in that category and scope."""
        is_ours = is_own_file(old.file.removeprefix(OF_USER)) and not isinstance(old, Section)
        if not is_ours or (old.status, old.category, old.scope) != (ACTIVE, new.category, new.scope):
            return self.put(new, ACTIVE)
        new = replace(placed(new, ACTIVE), file=old.file)
        self.reword(old, new.bullet)
        self.add.setdefault(new.file, []).append(new.bullet)  # in case an editor has just changed the line
        return new

    def rewrite(self, name: str, before: bytes, after: bytes) -> None:
        """Replace a whole file, unless it has changed by then. Empty is missing."""
        self.rewrites[name] = [before.decode("latin-1"), after.decode("latin-1")]

    def move(self, fact: Fact, status: str) -> Fact:
        self.take(fact)
        return self.put(fact, status)

    def erase(self, fact: Fact, why: str = "") -> Fact:
        return self.put(tombstone(fact, why), FORGOTTEN)

    def supersede(self, old: Fact, new: Fact, verb: Verb = "Replace") -> None:
        """A project's word does not change the user's store. Its copy in the project's history hides it there."""
        if old.scope == "user" and new.scope != "user":
            old = in_scope(old, "project")
        else:
            self.take(old)
        self.tell(verb, self.put(replace(old, until=new.date), SUPERSEDED))

    def tell(self, verb: Verb, fact: Fact) -> None:
        self.lines.append(f"{verb}: {fact.text}")

    @property
    def message(self) -> str:
        subject = self.subject or shorten(self.lines[0] if self.lines else "Update the memory", 72)
        rest = len(self.lines) - _LISTED_IN_MESSAGE
        body = self.lines[:_LISTED_IN_MESSAGE] + ([f"and {rest} more"] if rest > 0 else [])
        body = [] if body == [subject] else body
        body += [f"Agents: {' '.join(sorted(set(self.agents)))}"] if self.agents else []
        body += [f"Undoes: {self.undoes} back"] if self.undoes else []
        return "\n".join([subject, "", *body]).rstrip()
