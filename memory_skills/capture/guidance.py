"""A project's own word on what to remember and what never to record: two lists in `.agents/memskills.md`."""

import re

from memory_skills.lean import NamedTuple
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile
from memory_skills.text.plain import one_line
from memory_skills.text.words import terms

GUIDANCE = ".agents/memskills.md"
_MAX_ITEMS = 50
_VAGUE = "anything everything details information mention related thing"


class Guidance(NamedTuple):
    remember: tuple[str, ...] = ()
    never: tuple[str, ...] = ()

    def wants(self, sentence: str) -> bool:
        return _names_one(sentence, self.remember)

    def forbids(self, text: str) -> bool:
        return _names_one(text, self.never)

    def allowed(self, text: str) -> str:
        """Without the sentences that must not be recorded."""
        if not self.forbids(text):
            return text
        from memory_skills.text.sentences import split_sentences

        lines = (
            " ".join(part for part in split_sentences(line) if not self.forbids(part)) if self.forbids(line) else line
            for line in text.splitlines()
        )
        return "\n".join(lines).strip()


def read_guidance(layout: Layout) -> Guidance:
    path = layout.checkout / GUIDANCE if (layout.checkout / GUIDANCE).is_file() else layout.root / GUIDANCE
    if not path.is_file() or path.is_symlink():
        return Guidance()
    lists: dict[bool, list[str]] = {True: [], False: []}
    for section in re.split(r"(?m)^#+ ", MarkdownFile.read(path).text)[1:]:
        is_never = re.match(r"(?i).*\b(?:never|not|don't|ignore)\b", section) is not None
        lists[is_never] += [one_line(item)[:200] for item in re.findall(r"(?m)^\s*[-*+] (.+)", section)]
    return Guidance(tuple(lists[False][:_MAX_ITEMS]), tuple(lists[True][:_MAX_ITEMS]))


def _names_one(text: str, items: tuple[str, ...]) -> bool:
    """Whether it has all the words of an item, or of one of the alternatives that an item lists."""
    if not items:
        return False
    said, vague = set(terms(text)), set(terms(_VAGUE))
    wanted = (set(terms(part)) - vague for item in items for part in re.split(r"[,;、]| or ", item))
    return any(words and words <= said for words in wanted)
