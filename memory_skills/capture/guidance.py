"""A project's own word on what to remember and what never to record: two lists in `.agents/memskills.md`."""

import re
from collections.abc import Sequence

from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple
from memory_skills.store.files import decode
from memory_skills.store.layout import Layout
from memory_skills.text.plain import shorten
from memory_skills.text.secrets import redact
from memory_skills.text.words import terms

GUIDANCE = ".agents/memskills.md"
_MAX_WISHES = 50
_MAX_PROBLEMS = 5
# A model's instructions speak of a coding project. An app's user has none, and talks of this instead.
_OWN_LIFE = "what stays true of the user's own life, such as health, family, home, work, plans and tastes"


class Guidance(NamedTuple):
    remember: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # what could not be read, for the user
    wanted: Sequence[set[str]] = ()  # the words by which each list is matched
    forbidden: Sequence[set[str]] = ()

    def wants(self, sentence: str) -> bool:
        return _names_one(sentence, self.wanted)

    def forbids(self, text: str) -> bool:
        return _names_one(text, self.forbidden)

    def is_asked_for(self, reply: str) -> bool:
        """Whether the agent ends on a question about something that must not be recorded."""
        questions = re.findall(r"[^.!?。？\n]*[?？]", reply[-400:]) if self.forbidden else []
        return any(map(self.forbids, questions))

    def allowed(self, text: str, *, is_answer: bool = False) -> str:
        """Without the sentences that must not be recorded. An answer to such a question opens with one."""
        if is_answer:
            text = "".join(re.split(r"(?<=[.!?])\s+|(?<=。)|\n", text.strip(), maxsplit=1)[1:])
        if not self.forbids(text):
            return text
        from memory_skills.text.sentences import without_statements

        kept = without_statements(text, self.forbids)
        return kept.strip() if text == text.strip() else kept


def read_guidance(layout: Layout) -> Guidance:
    if layout.is_of_app_user:
        return given_guidance(layout.chosen.remember, layout.chosen.never_record)
    path = layout.checkout / GUIDANCE if (layout.checkout / GUIDANCE).is_file() else layout.root / GUIDANCE
    if path.is_symlink() or path.is_dir():
        return Guidance(problems=(f"{path} is not read, because it is not a plain file. Put one in its place.",))
    if not path.is_file():
        return Guidance()
    from memory_skills.capture.guidance_lists import NEVER, REMEMBER, alternatives, items_in, problem_with

    items = list(items_in(decode(path.read_bytes())))
    remember = tuple(item.text[:200] for item in items if item.kind == REMEMBER)[:_MAX_WISHES]
    never = tuple(item.text for item in items if item.kind == NEVER)
    problems = [
        f"{path}:{item.line}: “{shorten(redact(item.text), 60)}” {problem}."
        for item in items
        if (problem := problem_with(item))
    ]
    wanted, forbidden = ([words for item in some for words in alternatives(item)] for some in (remember, never))
    return Guidance(remember, never, tuple(problems[:_MAX_PROBLEMS]), wanted, forbidden)


def given_guidance(remember: tuple[str, ...], never: tuple[str, ...]) -> Guidance:
    """From a program, which is told at once of an item that would not work."""
    from memory_skills.capture.guidance_lists import NEVER, REMEMBER, Item, alternatives, problem_with

    for item in [*(Item(REMEMBER, text, 0) for text in remember), *(Item(NEVER, text, 0) for text in never)]:
        if problem := problem_with(item):
            raise MemskillsError(f"The guidance “{shorten(item.text, 60)}” {problem}.")
    wanted, forbidden = ([words for item in some for words in alternatives(item)] for some in (remember, never))
    return Guidance((_OWN_LIFE, *remember[:_MAX_WISHES]), never, (), wanted, forbidden)


def _names_one(text: str, subjects: Sequence[set[str]]) -> bool:
    said = set(terms(text)) if subjects else set()
    return any(words <= said for words in subjects)
