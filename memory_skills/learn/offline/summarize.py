"""Picking the lasting statements out of a user's message, and wording each to stand alone."""

import re
from collections.abc import Collection

from memory_skills.learn.engine import Turn
from memory_skills.learn.notes import Draft
from memory_skills.learn.offline.judging import Judge, is_order, is_passing
from memory_skills.learn.offline.relations import announces_change
from memory_skills.learn.offline.requests import forget_topic
from memory_skills.learn.offline.wording import leans_back, points_back, statements, tidy, trim, with_name, with_topic
from memory_skills.store.journal import Message
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import rarity
from memory_skills.text.kinds import kind_of, kind_of_answer
from memory_skills.text.sentences import is_rule, is_standing, own_words, remember_request, split_sentences
from memory_skills.text.statements import statement, tokens
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

# The odds that it takes to doubt a sentence, to try it as a correction, and to keep an answer.
_DOUBTED, _FAINT, _ANSWER = 0.55, 0.05, 0.7
_MAX_ANSWER_TERMS = 6
_FRAGMENT_TERMS = 5
_RARE = 0.85
_ASKS_FOR_A_FACT = re.compile(r"(?i)(?:.*, )?(?:which|what|where|who|when|how)\b|.*[а-я\u3041-\u30ff]")
_ASKS_HOW_THINGS_ARE = re.compile(r"(?i)(?:which|what|where|who|when|how)\b.{0,30}\b(?:is|are|do|does)\b")


def extract(message: Message, turn: Turn) -> list[Draft]:
    judge, reply = Judge(message.content), turn.agent.content if turn.agent else ""
    sentences, texts = judge.sentences, wordings(judge)
    odds = {place: judge.worth(text, place) for place, text in texts.items()}
    sure = [place for place, text in texts.items() if odds[place] > judge.needed(text, reply)]
    doubted = [place for place, text in texts.items() if _is_doubted(text, odds[place], judge)]
    answer = _answer(message, sentences[0], turn) if 0 < len(sentences) <= 2 else []
    taken = {0: answer} if answer else {}
    for place in sure + sorted(doubted, key=lambda place: -odds[place]):
        if place not in taken:
            start, end = _passage(judge, place, taken, sure)
            earlier = taken[start - 1][-1].text if start - 1 in taken else sentences[start - 1] if start else ""
            notes = _notes(message, sentences[start:end], earlier, turn, is_tentative=place not in sure)
            taken |= dict.fromkeys(range(start, end), notes)
    return list(dict.fromkeys(note for place in sorted(taken) for note in taken[place]))


def wordings(judge: Judge) -> dict[int, str]:
    """What each sentence states, by its place. Requests to remember and to forget are heard elsewhere."""
    return {
        place: tidy(_stated(sentence))
        for place, sentence in enumerate(judge.sentences)
        if not (remember_request(sentence) or forget_topic(sentence))
    }


def _is_doubted(text: str, odds: float, judge: Judge) -> bool:
    """ "It's 45 minutes as of today" reads like passing talk, but may correct a fact."""
    if odds < _FAINT or "@" in text:
        return False
    may_correct = (
        judge.is_telling or statement(text).is_negative or names_a_change(text) or announces_change(text) > 0.6
    )
    is_clear = odds > _DOUBTED / 2 and kind_of(text).lasting > 0.85
    return odds > _DOUBTED or is_clear or (judge.is_short and may_correct)


def _passage(judge: Judge, place: int, taken: Collection[int], sure: list[int]) -> tuple[int, int]:
    """With the remarks that it cannot do without: what "it" is, a reason, the moral of a mishap."""
    sentences, start, end = judge.sentences, place, place + 1
    if not judge.is_short:
        return start, end
    if start and start - 1 not in taken and _introduces(sentences[start - 1], sentences[start]):
        start -= 1
    while end < len(sentences) and end not in taken and _continues(sentences[end - 1], sentences[end], end in sure):
        end += 1
    return start, end


def _introduces(earlier: str, sentence: str) -> bool:
    if is_standing(earlier) and not is_rule(sentence) and len(terms(earlier)) <= _FRAGMENT_TERMS:
        return True  # a terse rule, then its reason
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
        is_reason = is_standing(earlier) and leans_back(sentence) and not is_rule(sentence)
        return leans or is_lesson or is_reason or len(terms(sentence)) < 3
    return _is_remark(sentence) and (
        kind_of(sentence).lasting > 0.25 or _is_fragment(sentence) or not terms(sentence) or is_standing(sentence)
    )


def _notes(message: Message, sentences: list[str], earlier: str, turn: Turn, *, is_tentative: bool) -> list[Draft]:
    quote, kept = " ".join(sentences), list(map(_stated, sentences))
    category = "preferences" if is_standing(kept[0]) and len(kept) > 1 else kind_of(_joined(kept)).category
    is_divisible = len(kept) == 1 and category in ("knowledge", "identity")
    notes = []
    for part in map(tidy, statements(kept[0])) if is_divisible else [" ".join(map(tidy, kept))]:
        text = _resolved(part, tidy(earlier) if earlier else "", turn)
        # What "it" was cannot be told, so the sentence is of use only as a correction.
        is_loose = text != part and text.startswith("(") and not forget_topic(earlier)
        notes.append(Draft(text, category, quote, message, is_tentative=is_tentative or is_loose))
        earlier = earlier if text != part else text
    return notes


def _resolved(text: str, earlier: str, turn: Turn) -> str:
    if topic := forget_topic(earlier):
        return f"({topic}) {text}" if set(terms(topic)) - set(terms(text)) else text
    if not points_back(text):
        return text
    return (earlier and with_name(text, earlier)) or with_topic(text, earlier, turn)


def _answer(message: Message, answer: str, turn: Turn) -> list[Draft]:
    """A few words in reply to the agent's question mean something only together with it."""
    asked = split_sentences(own_words(turn.earlier_agent.content[-2000:]))[-2:] if turn.earlier_agent else []
    question = next((sentence for sentence in reversed(asked) if sentence.endswith(("?", "？", "か。"))), "")
    if not question or is_rule(question) or not 0 < len(terms(answer)) <= _MAX_ANSWER_TERMS or len(question) > 200:
        return []
    if len(terms(answer)) > 4 and kind_of(answer).lasting > 0.95 and not set(terms(answer)) & set(terms(question)):
        return []  # a statement of its own
    # An offer to do something is answered with an order.
    if (
        not _ASKS_FOR_A_FACT.match(question)
        or re.search(r"(?i)\b(?:me|i|any\w*|want|хотите)\b", question)
        or not _is_remark(answer)
    ):
        return []
    kind = kind_of_answer(question, answer)
    is_lookup = _ASKS_HOW_THINGS_ARE.match(question) and _has_rare_word(answer)
    is_lasting = kind.lasting > (0.15 if is_lookup else _ANSWER)
    return [Draft(f"{question} {tidy(answer)}", kind.category, answer, message)] if is_lasting else []


def _stated(sentence: str) -> str:
    """Without an order that opens or closes it: "add the label, Odile approves all wording"."""
    kept = trim(sentence)
    for found in (
        re.finditer(r"[,;] (?:(?:so|and|since|because) )?| (?:so|since|because) ", kept) if is_order(kept) else ()
    ):
        head, tail = kept[: found.start()], kept[found.end() :]
        rest = tail if is_order(head) else head
        if is_order(head) != is_order(tail) and len(terms(rest)) > 2 and kind_of(rest).odds["knowledge"] > 0.6:
            return rest
    return kept


def _joined(sentences: list[str]) -> str:
    return ("、" if "。" in sentences[0] else ", ").join(sentence.rstrip(".。!") for sentence in sentences)


def _is_remark(sentence: str) -> bool:
    odds = kind_of(sentence).odds
    is_asked = sentence.endswith(("?", "？")) or remember_request(sentence) or forget_topic(sentence)
    return (
        not is_asked
        and not is_passing(sentence, [sentence])
        and odds["request"] + odds["maybe"] + odds["question"] < 0.6
    )


def _is_fragment(sentence: str) -> bool:
    return len(terms(sentence)) <= _FRAGMENT_TERMS and _has_rare_word(sentence)


def _has_rare_word(sentence: str) -> bool:
    return any(rarity(term) > _RARE for term in terms(sentence)) or any(
        re.match(r"[A-Z]\w", word) for word in tokens(sentence)[1:]
    )
