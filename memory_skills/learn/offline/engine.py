"""The engine that needs no model: small linear classifiers pick a few of the user's own sentences."""

from collections.abc import Iterator

from memory_skills.capture.guidance import Guidance, read_guidance
from memory_skills.lean import replace
from memory_skills.learn.engine import Learned, Turn
from memory_skills.learn.known import Known
from memory_skills.learn.notes import Draft
from memory_skills.learn.offline.recap import recap_of
from memory_skills.learn.offline.reconcile import operations_for
from memory_skills.learn.offline.requests import asked_to_forget, asked_to_remember, objections
from memory_skills.learn.offline.summarize import extract
from memory_skills.learn.operations import Operation, Propose, Retract
from memory_skills.learn.procedures.episodes import Episode
from memory_skills.recall.retired import echoes
from memory_skills.store.facts import Fact, Note
from memory_skills.store.journal import Message
from memory_skills.store.settings import OFFLINE
from memory_skills.text.changes import names_a_plain_change
from memory_skills.text.dates import without_pinned_dates
from memory_skills.text.words import terms


class OfflineEngine:
    name = OFFLINE
    batch_size = 1000

    def summarize(self, turns: list[Turn], known: Known) -> list[Draft]:
        guidance = read_guidance(known.layout)
        return [note for turn in turns if turn.user for note in _notes(turn.user, turn, guidance)]

    def reconcile(self, session: str, notes: list[Note], known: Known) -> Iterator[Operation]:
        yield from operations_for(notes, known)
        yield recap_of(session, known.index.said_in(session))

    def procedures(self, episode: Episode, known: Known) -> list[Propose]:
        return []

    def review(self, learned: list[Learned], changeable: set[str], known: Known) -> Iterator[Operation]:
        """Drops the user's sentences that it would not keep today. It cannot judge what a model has written."""
        guidance = read_guidance(known.layout)
        for each in learned:
            fact, message = each.fact, each.turn.user or Message("", each.fact.time, "user", each.quote)
            if fact.origin == "user" and not each.is_worded and _is_copied(fact, each.quote):
                notes = [
                    note
                    for note in _notes(message, replace(each.turn, user=message), guidance)
                    if echoes(note.text, fact)
                ]
                is_borne_out = each.was_repeated or (fact.replaces and names_a_plain_change(fact.text))
                if not any(is_borne_out or not note.is_tentative for note in notes):
                    yield Retract(fact)

    def describe(self, files: dict[str, list[str]]) -> dict[str, str]:
        return {}


def _notes(message: Message, turn: Turn, guidance: Guidance) -> list[Draft]:
    if objection := objections(turn):
        return objection
    asked = asked_to_remember(turn, guidance)
    covered = {term for note in asked for term in terms(note.text)}
    notes = [note for note in extract(message, turn) if not _is_covered(note, covered)]
    # "Forget X, it is now Y" is a correction, which keeps X in the history.
    is_plain = asked or any(not note.is_tentative for note in notes)
    return asked + notes if is_plain else asked_to_forget(message) or notes


def _is_covered(note: Draft, covered: set[str]) -> bool:
    said = set(terms(note.text))
    return len(said & covered) >= 0.8 * len(said)


def _is_copied(fact: Fact, quote: str) -> bool:
    """An answer that was stored with its question is no copy, and neither is a model's wording."""
    own = set(terms(without_pinned_dates(fact.text)))
    return len(own - set(terms(f"{quote} {fact.speaker}"))) <= 3 * fact.text.startswith("(")
