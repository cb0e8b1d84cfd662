"""Taking one fact, in every wording that it has had, out of prose, skill files and commit messages."""

import re
from functools import cache
from typing import get_args

from memory_skills.recall.retired import echoes
from memory_skills.store.bullets import MARKER, fields_of, parse_bullet
from memory_skills.store.change import Verb
from memory_skills.store.description import LEAD_IN, NO_KEYWORDS, SUMMARY_MARK
from memory_skills.store.facts import Fact
from memory_skills.store.filenames import PROCEDURES, SCRATCH_FILE
from memory_skills.store.markdown import MarkdownFile
from memory_skills.store.procedures import MARK, as_text, is_learned
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity
from memory_skills.text.plain import digest
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.statements import says_nothing_new, statement
from memory_skills.text.words import stem, terms, words

_TELLING = 0.8
_COMMIT_LINE = rf'(?:Undo ")*(?:{"|".join(get_args(Verb))}): (.*)'


class Scrubber:
    def __init__(self, wordings: list[Fact], others: list[str]) -> None:
        """`others` are the texts that have to stay."""
        self._ids, self._wordings = {fact.id for fact in wordings}, wordings
        self._texts = {fact.text for fact in wordings}
        self._others = set(others) - self._texts
        elsewhere = set(terms(" ".join(self._others)))
        own = set(terms(without_pinned_dates(" ".join(self._texts)))) - elsewhere
        self._only_here = own | set(terms(" ".join(tag for fact in wordings for tag in fact.tags))) - elsewhere
        # A rare word that no other fact has gives this one away by itself.
        self._telling = {term for term in own if rarity(term) > _TELLING and len(term) > 1 + term.isascii()}
        self._line = cache(self._scrub_line)

    def reveals(self, text: str) -> bool:
        if self._holds(text) or not self._telling.isdisjoint(terms(text)):
            return True
        return any(echoes(text, fact) for fact in self._wordings)

    def reveals_more_than_a_name(self, text: str) -> bool:
        """Much else is true of the person or the product that the fact names."""
        names = {stem(word) for own in self._texts for word in words(own) if word.istitle()}
        if len(set(terms(text)) - names) < 2:
            return self.reveals(text)
        is_stated = self._holds(text) or any(echoes(text, fact) and _covers(text, fact) for fact in self._wordings)
        return is_stated or not (self._telling - names).isdisjoint(terms(text))

    def prose(self, text: str) -> str:
        """What was pasted goes too: with its lead-in gone, it would pass for the speaker's own."""
        if not self.reveals(text):
            return text
        lines = map(split_sentences, own_words(text).splitlines())
        kept = (" ".join(part for part in line if part in self._others or not self.reveals(part)) for line in lines)
        return "\n".join(filter(None, kept))

    def document(self, data: bytes) -> bytes:
        """A skill file or a commit message."""
        if is_learned(data):
            text = as_text(data)
            scrubbed = "".join(map(self._scrub_skill_line, text.splitlines(keepends=True)))
            return data if scrubbed == text else scrubbed.encode()
        file = MarkdownFile(data)
        file.edit({bullet for bullet in file.bullets() if not self._line(bullet)})
        file.text = "".join(map(self._line, file.text.splitlines(keepends=True)))
        return file.to_bytes()

    def skill_name(self, name: str) -> str:
        return f"skill-{digest(name)[:4]}" if self.reveals(name.replace("-", " ")) and name[:6] != "skill-" else name

    def path_in(self, line: bytes) -> bytes:
        """A learned skill's file is named after it."""
        named = rf"( {PROCEDURES}\w+/)([a-z0-9-]+)".encode()
        return re.sub(named, lambda found: found[1] + self.skill_name(found[2].decode()).encode(), line)

    def _scrub_skill_line(self, line: str) -> str:
        """A step must not vanish unseen, and the front matter has to stay valid."""
        if line.startswith("name: "):
            return f"name: {self.skill_name(line[6:].strip())}\n"
        if line.strip() in (MARK.strip(), "metadata:") or not self.reveals(line):
            return line
        return re.sub(r"^(description: |[\s#-]*(?:\d+\. )?).*", r"\1(purged)", line, count=1)

    def _holds(self, text: str) -> bool:
        return any(re.search(rf"(?a)(?<!\w){re.escape(own)}(?!\w)", text) for own in self._texts if own in text)

    def _scrub_line(self, line: str) -> str:
        is_summary = SUMMARY_MARK in line or (line.startswith("| [") and LEAD_IN in line)
        if is_summary and self.reveals(line.partition(LEAD_IN)[0].rpartition(") | ")[2]):
            return ""  # a topic's row is written anew
        if LEAD_IN in line:
            return re.sub(f'(?<={LEAD_IN})[^"\r\n]*(?=\\.)', lambda listed: self._scrub_keywords(listed[0]), line)
        if told := re.match(_COMMIT_LINE, line):
            is_other = told[1] in self._others
            return line if is_other or not self._is_quoted(told[1]) else "A change to a purged fact\n"
        fact = parse_bullet(line, SCRATCH_FILE)
        is_other = fact.text in self._others and fact.id not in self._ids
        for field, said in fields_of(fact).items():
            if field in ("quote", "cited") and self.reveals(said):
                line = re.sub(f"; {field}=[^;>]*?(?=;| -->)", "", line)
        is_bullet = re.match(MARKER, line.lstrip()) is not None
        gives_away = fact.id in self._ids or self._holds(line) or (is_bullet and self.reveals(fact.text))
        return "" if gives_away and not is_other else line

    def _is_quoted(self, text: str) -> bool:
        return any(own.startswith(text.rstrip('…"')) for own in self._texts) or self.reveals(text)

    def _scrub_keywords(self, listed: str) -> str:
        return ", ".join(word for word in listed.split(", ") if self._only_here.isdisjoint(terms(word))) or NO_KEYWORDS


def _covers(text: str, fact: Fact) -> bool:
    """Whether it has the fact's names and numbers, and so is not the same thing said of another."""
    stated = statement(fact.text)
    return stated.names | stated.numbers <= set(terms(text)) or says_nothing_new(fact.text, text)
