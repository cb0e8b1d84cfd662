"""Whether a note corrects a fact. A wrong correction hides a true fact, so only a plain one counts."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from memory_skills.learn.known import is_later
from memory_skills.learn.offline.relations import announces_change, relation, values
from memory_skills.learn.offline.wording import VERBS
from memory_skills.store.facts import Fact
from memory_skills.text.attributes import same_attribute
from memory_skills.text.changes import names_a_change
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.keywords import rarity, related, topics
from memory_skills.text.statements import says_nothing_new, statement
from memory_skills.text.words import stem, terms

_SPLIT = re.compile(
    rf"(?i)(?:(?:actually|correction|update|sorry|no)[,:]? )*(.{{1,60}}?)"
    rf"(?: (?:now |still |no longer |also )?(?=(?:{VERBS}|use"
    r"|run|deploy|prefer|live|changed|switched)\b)|は| [—–] )(.+)"
)
_ANNOUNCING = frozenset(terms("actually correction update longer anymore instead"))
# Words that announce a change or link a subject to its value, and say nothing of either.
_LIGHT = _ANNOUNCING.union(
    terms("move change switch slip push bump raise lower postpone set")
    + terms("use run listen live go take start ship happen schedule due held back new called named")
)
_ONE_HOLDER = frozenset(terms("owns leads maintains manages handles owner lead maintainer manager"))
_NEGATION = re.compile(
    r"(?i)\b(?:no longer|not|never|no|dont|stop(?:ped)?|avoid|не|нет|никогда|нельзя"
    r"|nicht|nie(?:mals)?|kein\w*|ne|pas|jamais"
    r"|nunca|jamás|não|non|mai)\b|\b\w+n['’]t\b|ないで|ない|ません|禁止|不要|不再|不能|不|别|지 ?(?:마|말|않)\w*"
)
_EMPHASIS = re.compile(
    r"(?i)\b(?:always|now|any ?more|from now on|ever|всегда|теперь|больше|immer|jetzt"
    r"|mehr|toujours|plus|désormais|siempre|ahora"
    r"|ya|más|sempre|agora|mais|più)\b|必ず|常に|絶対に?|今後は?|もう|总是|一定要|必须|以后|永远|要|항상|절대|앞으로"
)
# Each word that denies, with what it denies.
_OPPOSITES = {
    r"(?i)\bdisabl": "enabl",
    r"(?i)\b(?:forbidden|prohibited|banned|disallowed)\b": "allowed",
    r"(?i)\boptional\b": "required",
    r"(?i)\bprivate\b": "public",
    r"(?i)\bfalse\b": "true",
    r"(?i)\boff\b": "on",
    r"(?i)\b(?:un(?=[a-z]{4,}(?:ed|able)\b)|de(?=activ)|in(?=activ|valid))": "",
    r"(?i)\b(?:вы|от)ключ": "включ",
    r"(?i)\bзапрещ": "разреш",
    "無効": "有効",
    "禁用|关闭": "启用",
}
_ADDING = re.compile(r"(?i)\b(?:also|too|as well|another|second)\b|にも")
_MAX_TERMS = 8


@dataclass(frozen=True)
class Bearing:
    is_same: bool = False
    corrects: float = 0  # the odds; 1 where it is plain from the sentences' form
    is_plain: bool = False  # also: a change is announced, on the same matter, and the odds are fair

    @property
    def is_doubted(self) -> bool:
        return self.corrects > _POSSIBLE


_FAIR, _POSSIBLE, _SAME = 0.3, 0.1, 0.6


# "This package" is whichever one was open at the time.
_POINTING = re.compile(r"(?i)\b(?:this|that|these) (?!project|repo|is|was)\w|\bhere\b")


def compare(note: Fact, fact: Fact) -> Bearing:
    old, new = (_said(note), _said(fact)) if is_later(fact, note) else (_said(fact), _said(note))
    is_named = names_a_change(new)
    is_announced = is_named or announces_change(new) > 0.8
    if statement(old).numbers and statement(new).numbers and is_of_another_kind(f"{old} {' '.join(fact.tags)}", new):
        return Bearing(corrects=min(relation(old, new)["replaces"], _FAIR))
    if denies_something_else(old, new) and not is_reversal(old, new):
        return Bearing()
    by_frames = is_reversal(old, new) or replaces(old, new, names_a_change=is_named)
    if by_frames:
        return Bearing(corrects=1, is_plain=is_named or not _POINTING.search(new))
    # Its tags hold the words by which the subject was known before the last correction.
    known_as = " ".join([*(tag for tag in fact.tags if fact.replaces and stem(tag) in statement(new).terms), old])
    odds = max((relation(text, new) for text in {old, known_as}), key=lambda odds: odds["replaces"])
    if odds["same"] > _SAME and _adds_nothing(fact.text, note.text):
        return Bearing(is_same=True)
    corrects = 0 if by_frames is False or _are_twins(old, new) else odds["replaces"]
    return Bearing(False, corrects, is_announced and corrects > _FAIR and _is_on_one_matter(known_as, new))


def _are_twins(old: str, new: str) -> bool:
    """Each gives a number for something with a name of its own: two queues, not one that has changed."""
    before, after = statement(old), statement(new)
    was, now = ({term for term in each.terms if _is_name(term)} for each in (before, after))
    is_alike = len(set(before.terms) & set(after.terms)) > 1
    return bool(before.numbers and after.numbers and was and now) and was.isdisjoint(now) and is_alike


def _is_name(term: str) -> bool:
    """Word frequencies are English, so a word in another script always looks rare."""
    return term.isascii() and term.isalpha() and rarity(term) == 1


def _is_on_one_matter(old: str, new: str) -> bool:
    """More than a name in common: much is true of one person."""
    shared = set(statement(old).terms) & set(statement(new).terms) - statement(old).names - statement(new).names
    return any(rarity(term) > 0.45 for term in shared) or same_attribute(old, new) > 0.3


def _said(fact: Fact) -> str:
    return fact.text.removeprefix(f"{fact.speaker}: ")


def _adds_nothing(old: str, new: str) -> bool:
    """A wrong merge loses the note, while a missed one only repeats it."""
    before, after = set(statement(old).terms), set(statement(new).terms)
    is_swap = bool(before - after and after - before) and (
        names_a_change(new) or max(map(rarity, after - before)) > 0.5
    )
    return says_nothing_new(old, new) and not is_swap and len(before & after) >= 0.75 * len(after)


class _Frame(NamedTuple):
    subject: frozenset[str]
    predicate: frozenset[str]  # without its values
    values: dict[str, frozenset[str]]
    is_copula: bool


_split = lru_cache(maxsize=4096)(_SPLIT.fullmatch)


@lru_cache(maxsize=4096)
def _frame(text: str) -> _Frame | None:
    text = without_pinned_dates(text).rstrip(".。")
    found = _split(text)
    if not found or len(terms(text)) > _MAX_TERMS or re.search(r"[,;.?] ", found[1]):
        return None
    # A lone capital tells "Service A" from "Service B".
    subject = frozenset([*terms(found[1]), *re.findall(r"(?<= )[A-Z]\b", found[1])])
    stated = values(found[2])
    in_values = set(terms(" ".join(value for some in stated.values() for value in some)))
    predicate = frozenset(term for term in terms(found[2]) if not term[0].isdigit()) - in_values - _LIGHT
    return _Frame(subject, predicate, stated, re.match(r"(?:is|are) ", found[2]) is not None)


def replaces(old: str, new: str, *, names_a_change: bool) -> bool | None:
    """None where the frames do not settle it."""
    if names_a_change and not _ADDING.search(new) and (_swaps_its_end(old, new) or _switches_kind(old, new)):
        return True
    before, after = _frame(old), _frame(new)
    if not before or not after or _ADDING.search(new):
        return None
    if before.subject - after.subject and after.subject - before.subject:
        return _of_different_subjects(before, after)
    is_same_subject = before.subject == after.subject or (names_a_change and len(before.subject & after.subject) > 1)
    if not is_same_subject:
        return None
    lost, gained = before.predicate - after.predicate, after.predicate - before.predicate
    if any(kind in after.values and after.values[kind] - was for kind, was in before.values.items()):
        is_same_attribute = not gained and (not lost or names_a_change)
        return True if is_same_attribute and (before.subject or before.predicate) else None
    is_swap = len(lost) == 1 and 0 < len(gained) <= 2 and not before.values and not after.values
    is_copula = before.is_copula and after.is_copula and bool(before.subject)
    if is_swap and (
        (_are_of_a_kind(lost, gained) and (names_a_change or is_copula))
        or (is_copula and names_a_change and _ends_in_name(old, new))
    ):
        return True
    return None


def is_of_another_kind(old: str, new: str) -> bool:
    """The new one's subject narrows a word of the old in a way of its own: "child admission", "limit for webhooks"."""
    found, known = _split(without_pinned_dates(new)), set(terms(old))
    if found and (named := set(terms(found[1].rpartition(",")[2])) - _LIGHT) and known.isdisjoint(named):
        return re.match(
            r"(?i)(?:the|our|my) ", found[1].rpartition(",")[2].strip()
        ) is not None and not known & _related(named)
    pairs = re.findall(r"(?=\b([^\W\d]+) ([^\W\d]+)\b)", found[1]) if found else []
    pairs += [
        (kind, head) for head, kind in re.findall(r"(\w+) (?:for|of|on|in) (?:the )?(\w+)", found[1] if found else "")
    ]
    return any(set(terms(kind)) - known - _LIGHT and known.intersection(terms(head)) for kind, head in pairs)


def _related(some: set[str]) -> set[str]:
    return {other for term in some for other in (*related(term), *topics(term))}


@lru_cache(maxsize=4096)
def _denial(text: str) -> re.Match[str] | None:
    return _NEGATION.search(text)


def denies_something_else(old: str, new: str) -> bool:
    """ "We no longer deploy to Heroku" says nothing against deploying to AWS."""
    denial = _denial(new)
    if not denial or _denial(old) or re.search(r"[,;.:—–] \S| (?:but|instead|and) ", new):
        return False
    denied, said = set(terms(new[denial.end() :])) - _LIGHT, set(terms(old))
    return bool(denied - said) and bool(said - set(terms(new)) - _LIGHT)


def _of_different_subjects(before: _Frame, after: _Frame) -> bool | None:
    is_same_claim = before.predicate == after.predicate and before.values == after.values
    if is_same_claim and before.predicate & _ONE_HOLDER and not before.subject & after.subject:
        return True  # the job has changed hands
    # "The billing service" and "the search service" are two things, however alike the rest is.
    is_twin = len(before.subject ^ after.subject) == 2 and 1 < len(before.subject) <= 5
    return False if is_twin else None


def _swaps_its_end(old: str, new: str) -> bool:
    """The same sentence up to its last word, which is a value: "… now runs in eu-north-1"."""
    was, now = (_EMPHASIS.sub("", without_pinned_dates(text)).lower().rstrip(".!").split() for text in (old, new))
    is_value = all(re.search(r"[\d_/.-]", word) for word in was[-1:] + now[-1:])
    return was[:-1] == now[:-1] and len(terms(" ".join(was[:-1]))) > 1 and was != now and is_value


def _switches_kind(old: str, new: str) -> bool:
    """Each names one thing and no more, and the two are of a kind: "I prefer tabs", "I have switched to spaces"."""
    was, now = (frozenset(terms(text)) - _LIGHT - {"prefer"} for text in (old, new))
    return "switched" in new and len(was) == len(now) == 1 and was != now and _are_of_a_kind(was, now)


def is_reversal(old: str, new: str) -> bool:
    """One denies just what the other says, or says its opposite."""
    (said, was_denied), (again, is_denied) = _claim(old), _claim(new)
    if was_denied == is_denied or not again:
        return False
    is_lifted = re.search(r"(?i)no longer|any ?more|stopped", new) is not None
    is_english = re.search(r"(?i)\b(?:not|never|no|always|dont)\b|n['’]t", f"{old} {new}") is not None
    return (
        said == again
        or (not is_english and _is_alike(said, again))
        or (is_lifted and again <= said and len(said) <= len(again) + 2)
    )


@lru_cache(maxsize=4096)
def _claim(text: str) -> tuple[set[str], bool]:
    """Its words without those that set its sign, and whether it is negative."""
    text, signs = without_pinned_dates(text), 0
    for pattern, positive in _OPPOSITES.items():
        text, count = re.subn(pattern, positive, text)
        signs += count
    text, count = _NEGATION.subn(" ", _EMPHASIS.sub(" ", text))
    return set(terms(text)) - _ANNOUNCING, bool(signs % 2) != bool(count)


def _is_alike(one: set[str], other: set[str]) -> bool:
    """A negation often changes the verb's form, which only the English stemmer surely undoes."""

    def is_form_of(word: str, other: str) -> bool:
        root = max(2, len(word) - 2)
        return word == other or (word.isalpha() and word[:root] == other[:root])

    pairs = ((one, other), (other, one))
    return all(any(is_form_of(word, its) for its in theirs) for ours, theirs in pairs for word in ours)


def _are_of_a_kind(lost: frozenset[str], gained: frozenset[str]) -> bool:
    was, now = ({topic for term in some for topic in topics(term)} for some in (lost, gained))
    return bool(was & now)


def _ends_in_name(*texts: str) -> bool:
    return all(text.rpartition(" ")[2][:1].isupper() for text in texts)
