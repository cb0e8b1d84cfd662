"""Approving and rejecting the skills that were drafted."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from memory_skills.errors import ConflictError, MemskillsError
from memory_skills.hosts.install.procedure_links import link_procedures
from memory_skills.store.change import Change
from memory_skills.store.facts import new_id
from memory_skills.store.files import read_bytes
from memory_skills.store.front_matter import read_front_matter
from memory_skills.store.layout import Layout
from memory_skills.store.procedures import (
    APPROVED,
    PROPOSED,
    REJECTED,
    as_text,
    obstacle,
    put_procedure,
    put_proposal,
    read_procedures,
    read_proposals,
    skill_path,
)
from memory_skills.store.store import Store
from memory_skills.text.plain import visible

_OVERTAKEN = "The same lines of the skill have been edited since, so only you can make this change."


@dataclass(frozen=True)
class SkillDraft:
    name: str
    text: str  # the whole of SKILL.md
    current: str  # the skill that it changes; empty for a new one
    path: str
    problem: str  # why it cannot be approved as things are

    @property
    def id(self) -> str:
        """It follows both texts, so that an approval is of what was shown."""
        return new_id(self.name, self.text, self.current)

    @property
    def lines(self) -> list[tuple[str, str]]:
        """Every line, after "+" or "-" if it comes into the skill or leaves it, and otherwise after a space."""
        old, new = (self.current or self.text).splitlines(), self.text.splitlines()
        lines = []
        for kind, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            lines += [(" " if kind == "equal" else "-", line) for line in old[start:end]]
            lines += [("+", line) for line in new[first:last] if kind != "equal"]
        return lines


def pending_skills(store: Store) -> list[SkillDraft]:
    if not read_procedures(store.layout, PROPOSED):
        return []
    with store.writing() as layout:  # which takes in what was edited by hand
        return _drafts(layout)


def approve_skill(store: Store, shown: str | SkillDraft) -> SkillDraft:
    with store.writing() as layout:
        draft = _as_shown(layout, shown)
        if draft.problem:
            raise MemskillsError(f"{draft.problem} Nothing was approved. Mend that, or reject the draft.")
        store.apply(_moved(layout, draft, APPROVED, "Approve"))
        link_procedures(layout)
    return draft


def reject_skill(store: Store, shown: str | SkillDraft) -> SkillDraft:
    """Its text is kept, so that it is not proposed again."""
    with store.writing() as layout:
        draft = _as_shown(layout, shown)
        store.apply(_moved(layout, draft, REJECTED, "Reject"))
    return draft


def _moved(layout: Layout, draft: SkillDraft, stage: str, verb: str) -> Change:
    change = Change(lines=[f"{verb} skill: {draft.name}"])
    put_procedure(layout, change, stage, draft.name, draft.text.encode())
    put_proposal(layout, change, draft.name, "")
    return change


def _drafts(layout: Layout) -> list[SkillDraft]:
    approved, proposed = read_procedures(layout, APPROVED), read_procedures(layout, PROPOSED)
    drafts = []
    for name, text in read_proposals(layout).items():
        current = approved.get(name, "")
        problem = _problem(layout, name, text, current) if text else _OVERTAKEN
        drafts.append(
            SkillDraft(name, visible(text or proposed[name]), current, str(skill_path(layout, name)), problem)
        )
    return drafts


def _problem(layout: Layout, name: str, text: str, copy: str) -> str:
    head, path = read_front_matter(text) or {}, skill_path(layout, name)
    if head.get("name") != name or not head.get("description"):
        return f"Its front matter has to be valid YAML, with the name {name} and a description."
    if found := obstacle(layout, name):
        return found
    return "" if as_text(read_bytes(path)) == copy else f"{path} holds a secret, which the change would mask."


def _as_shown(layout: Layout, shown: str | SkillDraft) -> SkillDraft:
    wanted = shown if isinstance(shown, str) else shown.id
    if draft := next((draft for draft in _drafts(layout) if draft.id == wanted), None):
        return draft
    raise ConflictError(
        "That draft, or the skill that it changes, is no longer as it was shown, so nothing was done. "
        "`memskills review` shows what waits now.",
        None,
    )
