"""How a new statement bears on an older one: it replaces it, says the same, or adds to it."""

import re
from functools import lru_cache
from itertools import pairwise

from memory_skills.text.attributes import same_attribute
from memory_skills.text.changes import hints_at_a_change, names_a_change, names_a_plain_change
from memory_skills.text.dates import MONTHS, WEEKDAYS, without_pinned_dates
from memory_skills.text.keywords import rarity, related, subjects, topics
from memory_skills.text.kinds import kind_of, sentence_features
from memory_skills.text.statements import DAYS, Statement, statement, tokens
from memory_skills.text.tables import Features, probabilities
from memory_skills.text.words import stem, terms

_NUMBER = (
    r"(?:\d+(?:[.,]\d+)*|\b(?:an?|one|two|three|four|five|six"
    r"|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|sixty)\b)"
)
RUSSIAN_MONTHS = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря".split()
_MONTH = "|".join([*(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS), *RUSSIAN_MONTHS])
_KINDS = {
    "date": (
        rf"\b\d\d?(?:st|nd|rd|th|\.)? (?:of )?(?:{_MONTH})\b"
        rf"|\b(?:{_MONTH}) \d\d?|\d+\s?[月월]\s?\d+|\bthe \d\d?(?:st|nd|rd|th)\b"
    ),
    "weekday": (
        rf"{'|'.join(WEEKDAYS)}|понедельник|вторник|\bсред[аыуе]|четверг"
        r"|пятниц|суббот|воскресен|[月火水木金土日]曜|(?:周|星期)[一二三四五六日]|.요일"
    ),
    "clock": (
        r"\bat \d\d?\b(?![:.,]\d|%| ?[ap]m| (?!now)\w)|\d\d?:\d\d|\d\d? ?[ap]m\b"
        r"|\d+[時点시](?!間)|\b(?:noon|midnight)\b|\d+ (?:утра|вечера|uhr)"
    ),
    "duration": (
        rf"{_NUMBER}[ -]?(?:ms\b|s\b|h\b|sec|min|hour|day|week|month"
        r"|year|сек|мин|час|дн|ден|недел|месяц|秒|分|時間|日間|週間|[かヶ]月|天|小时)"
    ),
    "money": rf"[$€£¥] ?\d[\d,.]*|{_NUMBER}k? ?(?:euro|dollar|pound|cent|quid|руб|тыс|円|万|元|€)",
    "size": r"\d+ ?(?:[kmgt]i?b\b|[кмгт]б\b)",
    "share": r"\d+ ?(?:%|percent|процент)",
    "version": r"\bv?\d+\.\d+(?:\.\d+)*\b|\bv\d+",
    "code": r"`[^`]+`|\b\w+(?:[_/]\w+)+|#[\w-]+",
}

_CALENDAR = DAYS | frozenset(map(stem, [*MONTHS, *RUSSIAN_MONTHS, "月", "日"]))
_CALENDAR |= frozenset(terms("yesterday today morning night week month hour minute вчера сегодня 今日 昨日 今朝 毎週"))


def relation(old: str, new: str) -> dict[str, float]:
    """The odds of `replaces`, `same` and `adds`."""
    return probabilities("relations", relation_features(old, new))


@lru_cache(maxsize=4096)
def announces_change(text: str) -> float:
    return probabilities("changes", change_features(text))["change"]


def change_features(text: str) -> Features:
    cues = {"cue plain": names_a_plain_change(text), "cue hinted": hints_at_a_change(text)}
    return sentence_features(without_pinned_dates(text)) | {name: 2.0 for name, found in cues.items() if found}


def relation_features(old: str, new: str) -> Features:
    before, after = statement(old), statement(new)
    signs = _overlap(before, after) | _conflicts(before, after) | _frame(old, new) | _value_conflicts(old, new)
    was, now = kind_of(without_pinned_dates(old)), kind_of(without_pinned_dates(new))
    signs["same attribute"] = same_attribute(without_pinned_dates(old), without_pinned_dates(new))
    signs["names a change"] = float(names_a_change(new))
    signs["plain change"] = float(names_a_plain_change(new))
    signs["same category"] = float(was.category == now.category)
    signs |= {"old lessons odds": was.odds["lessons"], "new lessons odds": now.odds["lessons"]}
    signs["nothing in common"] = float(not signs["telling shared"]) * (1 - signs["same attribute"])
    signs |= {f"old {was.category}": 1, f"new {now.category}": 1, "old change": announces_change(old)}
    change = announces_change(new)
    # A conflict counts for more when the subject is the same, and an overlap when a change is announced.
    alike = min(signs["share of shorter"] * 1.5, 1)
    factors = {"change": change, "value": signs["another value"], "kin": signs["same attribute"], "alike": alike}
    signs = {name: value for name, value in signs.items() if value}
    features = signs | {"change": change}
    for kind, factor in factors.items():
        if factor:
            is_framed = kind in ("change", "alike")
            features |= {f"{kind} {name}": factor * v for name, v in signs.items() if is_framed or "@" not in name}
    return features


def _mass(some: set[str]) -> float:
    return sum(map(rarity, some))


def _likeness(one: set[str], other: set[str]) -> float:
    about = subjects(sorted(one))
    return sum(share * about.get(subject, 0) for subject, share in subjects(sorted(other)).items())


def _overlap(before: Statement, after: Statement) -> Features:
    old, new = set(before.terms), set(after.terms)
    shared = old & new - before.numbers - _CALENDAR
    of_old, of_new = _mass(shared) / (_mass(old) or 1), _mass(shared) / (_mass(new) or 1)
    gained = new - old
    close = [max(map(near.__getitem__, near.keys() & gained), default=0) for near in map(related, old - new)]
    return {
        "share of old": of_old,
        "share of new": of_new,
        "share of shorter": max(of_old, of_new),
        f"shared {min(len(shared), 4)}": 1,
        "only names shared": float(bool(shared) and shared <= before.names | after.names),
        "telling shared": min(sum(rarity(term) > 0.55 for term in shared - before.names), 3) / 2,
        "shared mass": min(_mass(shared), 3) / 2,
        "rarest shared": max(map(rarity, shared), default=0),
        "shared pair": float(bool(set(pairwise(before.terms)) & set(pairwise(after.terms)))),
        "same subjects": _likeness(old, new),
        "rest on same subjects": _likeness(old - new, new - old),
        "closest": max(close, default=0),
        "closeness": sum(close) / (len(old) or 1) * 2,
        "old length": min(len(old), 16) / 10,
        "new length": min(len(new), 16) / 10,
        "old is covered": float(old <= new),
        "new is covered": float(new <= old),
        "old subject shared": float(bool(shared & set(before.terms[:1]))),
        "old opening shared": len(shared & set(before.terms[:3])) / 3,
        "new subject shared": float(bool(shared & set(after.terms[:1]))),
        "new opening shared": len(shared & set(after.terms[:3])) / 3,
        "old ending shared": float(bool(shared & set(before.terms[-1:]))),
        "same ending": float(before.terms[-1:] == after.terms[-1:]),
    }


def _conflicts(before: Statement, after: Statement) -> Features:
    old, new = set(before.terms), set(after.terms)
    signs: Features = {"negation differs": float(before.is_negative != after.is_negative)}
    kinds = {
        "numbers": (before.numbers, after.numbers),
        "names": (before.names, after.names),
        "days": (DAYS & old, DAYS & new),
    }
    for name, (was, now) in kinds.items():
        signs[f"{name} lost {bool(was - new)} gained {bool(now - old)} kept {bool(was & new)}"] = 1
    kinds_of = [{topic for term in some for topic in topics(term)} for some in (old - new, new - old)]
    signs["siblings"] = float(bool(kinds_of[0] & kinds_of[1]))
    units = [{second for first, second in pairwise(said.terms) if first in said.numbers} for said in (before, after)]
    signs["same unit"] = float(bool(units[0] & units[1]) and before.numbers != after.numbers)
    swaps = _swaps(before.terms, after.terms)
    signs |= {f"swaps {min(len(swaps), 2)}": 1, "subject swapped": float(any(place < 3 for place in swaps))}
    return signs | {"subject and value swapped": float(signs["subject swapped"] and len(swaps) > 1)}


def _value_conflicts(old: str, new: str) -> Features:
    was, now = values(without_pinned_dates(old)), values(without_pinned_dates(new))
    differing = [kind for kind in was if kind in now and now[kind] - was[kind]]
    return dict.fromkeys((f"another {kind}" for kind in differing), 1.0) | {
        "another value": float(bool(differing)),
        "another typed value": float(bool(set(differing) - {"number", "code"})),
        "value of another kind": float(bool(was and now and not was.keys() & now.keys())),
        "only old has a value": float(bool(was and not now)),
        "only new has a value": float(bool(now and not was)),
    }


def _swaps(old: tuple[str, ...], new: tuple[str, ...]) -> list[int]:
    """Where a run of the old terms has given way to other terms, between the same neighbours."""
    from difflib import SequenceMatcher

    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [start for action, start, *_ in edits if action == "replace"] if len(edits) > 1 else []


def _frame(old: str, new: str) -> Features:
    """The small words around what both mention: "instead of X" and "X also" point opposite ways."""
    known = set(statement(old).terms)
    written, is_adding = _wording(new)
    marked = ["^", *["@" if root in known else word for word, root in written], "$"]
    around = {f"{first} {second}" for first, second in pairwise(marked) if (first == "@") != (second == "@")}
    return dict.fromkeys(around, 0.4) | {"adding word": float(is_adding)}


@lru_cache(maxsize=1)  # a note meets its rivals one after another
def _wording(new: str) -> tuple[list[tuple[str, str]], bool]:
    """Each token with its stem, and whether one of them says that it adds something."""
    written = [token.lower() for token in tokens(without_pinned_dates(new))]
    adding = re.search(
        r"(?i)\b(?:also|too|as well|another|second|plus|separate|different|an? new|тоже|также|ещё|отдельн\w+|auch"
        r"|aussi|también)\b|にも|でも|別の|だけは|也|还",
        new,
    )
    return [(word, stem(word)) for word in written], adding is not None


@lru_cache(maxsize=4096)
def values(text: str) -> dict[str, frozenset[str]]:
    rest, found = text.lower(), {}
    for kind, pattern in _KINDS.items():
        if matches := re.findall(pattern, rest):
            found[kind] = frozenset(matches)
            rest = re.sub(pattern, " ", rest)
    return found | ({"number": frozenset(numbers)} if (numbers := re.findall(r"\d+", rest)) else {})
