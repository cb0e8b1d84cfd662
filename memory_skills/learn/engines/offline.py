"""The engine that needs no model: small linear classifiers pick the speaker's own sentences and compare them."""

from memory_skills.learn.engines.interface import Note, Turn, Verdict
from memory_skills.learn.extract import extract
from memory_skills.learn.relations import announces_change, relation, says_nothing_new, statement
from memory_skills.store.facts import Fact
from memory_skills.text.words import stem

_REPLACES, _REPLACES_IF_ANNOUNCED, _SAME = 0.45, 0.35, 0.6


class OfflineEngine:
    batch_size = 1000

    def summarize(self, turns: list[Turn]) -> list[Note]:
        return [note for turn in turns if turn.user for note in extract(turn.user, turn)]

    def classify(self, note: Fact, related: list[Fact]) -> Verdict:
        odds = {fact: compare(note, fact) for fact in related}
        for fact, odd in odds.items():
            if odd["same"] > _SAME and says_nothing_new(fact.text, note.text) and _shares_most(fact, note):
                return Verdict("same", (fact,))
        rivals = sorted(related, key=lambda fact: -odds[fact]["replaces"])
        # Someone who announces a change means some fact, so the likeliest needs less proof. A second one must be plain.
        needed = _REPLACES_IF_ANNOUNCED if announces_change(_said(note)) > 0.7 else _REPLACES
        targets = tuple(
            fact for place, fact in enumerate(rivals) if odds[fact]["replaces"] > (0.9 if place else needed)
        )
        return Verdict("replace", targets) if targets else Verdict("add")


def compare(note: Fact, fact: Fact) -> dict[str, float]:
    return relation(*_in_order(note, fact))


def is_later(fact: Fact, note: Fact) -> bool:
    """A bullet typed without a date is taken to be older than anything said."""
    return fact.moment > note.moment and not fact.extra("undated")


def _in_order(note: Fact, fact: Fact) -> tuple[str, str]:
    if is_later(fact, note):
        return _said(note), _said(fact)
    # Its tags hold the words by which the subject was known before the last correction.
    known_as = [tag for tag in fact.tags if fact.replaces and stem(tag) in statement(note.text).terms]
    return " ".join([*known_as, _said(fact)]), _said(note)


def _said(fact: Fact) -> str:
    return fact.text.removeprefix(f"{fact.extra('speaker')}: ")


def _shares_most(fact: Fact, note: Fact) -> bool:
    """A wrong merge loses the note, while a missed one only repeats it."""
    said = set(statement(note.text).terms)
    return len(said & set(statement(fact.text).terms)) >= 0.6 * len(said)
