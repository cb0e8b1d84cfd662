"""The engine that needs no model: small linear classifiers pick the speaker's own sentences and compare them."""

from memory_skills.learn.interface import Note, Turn, Verdict
from memory_skills.learn.offline.extract import extract
from memory_skills.learn.offline.relations import announces_change, relation, says_nothing_new, statement
from memory_skills.store.facts import Fact
from memory_skills.text.words import stem

_REPLACES, _REPLACES_IF_ANNOUNCED, _DOUBTS, _SAME = 0.35, 0.25, 0.05, 0.6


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
        needed += 0.2 * bool(note.extra("tentative"))
        targets = tuple(
            fact for place, fact in enumerate(rivals) if odds[fact]["replaces"] > (0.9 if place else needed)
        )
        if targets:
            return Verdict("replace", targets)
        doubted = (fact for fact in rivals[:2] if odds[fact]["replaces"] > _DOUBTS and not is_later(fact, note))
        return Verdict("add", doubted=tuple(doubted))


def compare(note: Fact, fact: Fact) -> dict[str, float]:
    if is_later(fact, note):
        return relation(_said(note), _said(fact))
    # Its tags hold the words by which the subject was known before the last correction.
    known_as = [tag for tag in fact.tags if fact.replaces and stem(tag) in statement(note.text).terms]
    wordings = {_said(fact), " ".join([*known_as, _said(fact)])}
    return max((relation(old, _said(note)) for old in wordings), key=lambda odds: odds["replaces"])


def is_later(fact: Fact, note: Fact) -> bool:
    """A bullet typed without a date is taken to be older than anything said."""
    return fact.moment > note.moment and not fact.extra("undated")


def _said(fact: Fact) -> str:
    return fact.text.removeprefix(f"{fact.extra('speaker')}: ")


def _shares_most(fact: Fact, note: Fact) -> bool:
    """A wrong merge loses the note, while a missed one only repeats it."""
    said = set(statement(note.text).terms)
    return len(said & set(statement(fact.text).terms)) >= 0.6 * len(said)
