"""Picking the lasting statements out of a user's message, and wording each to stand alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_skills.capture.messages import Message
from memory_skills.learn.interface import Turn
from memory_skills.learn.notes import Note
from memory_skills.learn.offline.clauses import statements, tidy, trim
from memory_skills.learn.offline.judging import Judge
from memory_skills.learn.offline.kinds import kind_of, kind_of_answer, tokens
from memory_skills.learn.offline.references import leans_back, points_back, with_name, with_topic
from memory_skills.learn.offline.requests import forget_topic
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import rarity
from memory_skills.text.sentences import is_rule, is_standing, own_words, remember_request, split_sentences
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

import os
# The odds that it takes to keep a sentence, to doubt it, and to try it as a correction.
_SURE, _DOUBTED, _FAINT = float(os.environ.get("SURE", 0.6)), float(os.environ.get("DOUBT", 0.3)), float(os.environ.get("FAINT", 0.05))
_ANSWER = 0.7
OFF = os.environ.get("OFF", "")
_MAX_ANSWER_TERMS = 6
_SHORT_MESSAGE_CHARS = 300  # only in such a one do the sentences belong together
_FRAGMENT_TERMS = 5
_RARE = 0.85
_ASKS_HOW_THINGS_ARE = re.compile(r"(?i)(?:which|what|where|who|when|how)\b.{0,30}\b(?:is|are|do|does)\b")


class Wording(NamedTuple):
    """A text made of the sentences from `start` to `end`."""

    text: str
    start: int
    end: int


def extract(message: Message, turn: Turn) -> list[Note]:
    judge = Judge(message.content, turn.agent.content if turn.agent else "")
    sentences, notes = judge.sentences, _answer(message, judge.sentences[0], turn) if judge.sentences else []
    odds = {wording: judge.worth(*wording) for wording in wordings(judge)}
    taken: dict[int, list[Note]] = dict.fromkeys(range(len(notes)), notes)
    # A sentence that is sure by itself comes before a run that it is part of.
    for wording in sorted(odds, key=lambda w: (odds[w] < _SURE or w.end - w.start > 1, -odds[w] if odds[w] < _SURE or w.end - w.start > 1 else w.start)):
        needed = _FAINT if names_a_change(wording.text) and _is_short(sentences) else _DOUBTED
        if odds[wording] > needed and taken.keys().isdisjoint(range(wording.start, wording.end)):
            start, end = _passage(sentences, wording, taken, odds)
            earlier = taken[start - 1][-1].text if taken.get(start - 1) else " ".join(sentences[max(start - 1, 0) : start])
            made = _notes(message, sentences[start:end], earlier, turn, is_tentative=odds[wording] < _SURE)
            taken |= dict.fromkeys(range(start, end), made)
    return list(dict.fromkeys(note for place in sorted(taken) for note in taken[place]))


def wordings(judge: Judge) -> Iterator[Wording]:
    """Each sentence, and in a short message each run of remarks: "cello lesson. every friday"."""
    sentences = judge.sentences
    for start, sentence in enumerate(sentences):
        if not (remember_request(sentence) or forget_topic(sentence)):
            yield Wording(tidy(trim(sentence)), start, start + 1)
            for end in range(start + 2, min(start + 3, len(sentences)) + 1) if _is_short(sentences) and "runs" not in OFF else ():
                if all(map(_is_remark, sentences[start:end])):
                    yield Wording(_joined(sentences[start:end]), start, end)


def _passage(sentences: list[str], core: Wording, taken: dict[int, list[Note]], odds: dict[Wording, float]) -> tuple[int, int]:
    """With the remarks that it cannot do without: what "it" is, a reason, the moral of a mishap."""
    start, end = core.start, core.end
    if not _is_short(sentences):
        return start, end
    if "back" not in OFF and start and start - 1 not in taken and _introduces(sentences[start - 1], sentences[start]):
        start -= 1
    sure = {wording.start for wording in odds if odds[wording] > _SURE and wording.end == wording.start + 1}
    while "fwd" not in OFF and end < len(sentences) and end not in taken and _continues(sentences[end - 1], sentences[end], end in sure):
        end += 1
    return start, end


def _introduces(earlier: str, sentence: str) -> bool:
    if not _is_remark(earlier) or ACKNOWLEDGEMENTS.issuperset(terms(earlier)):
        return False
    if points_back(tidy(sentence)):
        return not with_name(tidy(sentence), tidy(earlier))
    is_needed = leans_back(sentence) or len(terms(sentence)) < 4 or kind_of(sentence).category == "lessons"
    return names_a_change(earlier) or (_has_rare_word(earlier) and (is_needed or _is_fragment(earlier)))


def _continues(earlier: str, sentence: str, is_sure: bool) -> bool:
    is_lesson = "lessons" in (kind_of(earlier).category, kind_of(sentence).category)
    if is_sure:
        leans = points_back(tidy(sentence)) and not with_name(tidy(statements(sentence)[0]), tidy(earlier))
        return leans or is_lesson or len(terms(sentence)) < 3
    return _is_remark(sentence) and (kind_of(sentence).lasting > 0.25 or _is_fragment(sentence) or not terms(sentence) or is_standing(sentence))


def _notes(message: Message, sentences: list[str], earlier: str, turn: Turn, *, is_tentative: bool) -> list[Note]:
    quote, kept = " ".join(sentences), [trim(sentence) for sentence in sentences]
    category = kind_of(_joined(kept)).category
    is_divisible = len(kept) == 1 and category in ("knowledge", "identity")
    notes = []
    for part in map(tidy, statements(kept[0])) if is_divisible else [" ".join(map(tidy, kept))]:
        text = _resolved(part, tidy(earlier) if earlier else "", turn)
        notes.append(Note(text, category, quote, message, is_tentative=is_tentative))
        earlier = earlier if text != part else text
    return notes


def _resolved(text: str, earlier: str, turn: Turn) -> str:
    if topic := forget_topic(earlier):
        return f"({topic}) {text}" if set(terms(topic)) - set(terms(text)) else text
    if not points_back(text):
        return text
    return (earlier and with_name(text, earlier)) or (text if "topic" in OFF else with_topic(text, earlier, turn))


def _answer(message: Message, answer: str, turn: Turn) -> list[Note]:
    """A few words in reply to the agent's question mean something only together with it."""
    asked = split_sentences(own_words(turn.earlier_agent.content[-2000:]))[-2:] if turn.earlier_agent else []
    question = next((sentence for sentence in reversed(asked) if sentence.endswith(("?", "？", "か。"))), "")
    if not question or is_rule(question) or not 0 < len(terms(answer)) <= _MAX_ANSWER_TERMS or len(question) > 200:
        return []
    if len(terms(answer)) > 4 and kind_of(answer).lasting > 0.95 and not set(terms(answer)) & set(terms(question)):
        return []  # a statement of its own
    # An offer to do something is answered with an order.
    if re.search(r"(?i)\b(?:should|shall|want|like|would)\b.{0,12}\b(?:me|i)\b", question) or not _is_remark(answer):
        return []
    kind = kind_of_answer(question, answer)
    is_lookup = _ASKS_HOW_THINGS_ARE.match(question) and _has_rare_word(answer)
    is_lasting = kind.lasting > (0.15 if is_lookup else _ANSWER)
    return [Note(f"{question} {tidy(answer)}", kind.category, answer, message)] if is_lasting else []


def _joined(sentences: list[str]) -> str:
    return ("、" if "。" in sentences[0] else ", ").join(sentence.rstrip(".。!") for sentence in sentences)


def _is_short(sentences: list[str]) -> bool:
    return sum(map(len, sentences)) <= _SHORT_MESSAGE_CHARS


def _is_remark(sentence: str) -> bool:
    odds = kind_of(sentence).odds
    is_asked = sentence.endswith(("?", "？")) or remember_request(sentence) or forget_topic(sentence)
    return not is_asked and odds["request"] + odds["maybe"] + odds["question"] < 0.6


def _is_fragment(sentence: str) -> bool:
    return len(terms(sentence)) <= _FRAGMENT_TERMS and _has_rare_word(sentence)


def _has_rare_word(sentence: str) -> bool:
    return any(rarity(term) > _RARE for term in terms(sentence)) or any(
        re.match(r"[A-Z]\w", word) for word in tokens(sentence)[1:]
    )
