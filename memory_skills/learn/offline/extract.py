"""The passages of a user's message that may state something lasting, each worded to stand alone."""

import math
import re
from dataclasses import dataclass, replace

from memory_skills.capture.messages import Message
from memory_skills.learn.interface import Turn
from memory_skills.learn.notes import Note
from memory_skills.learn.offline.clauses import clauses, statements, tidy, trim
from memory_skills.learn.offline.kinds import kind_of, kind_of_answer, tokens
from memory_skills.learn.offline.references import leans_back, points_back, with_name, with_topic
from memory_skills.learn.offline.relations import announces_change
from memory_skills.learn.offline.requests import forget_topic
from memory_skills.text.changes import names_a_change
from memory_skills.text.keywords import rarity
from memory_skills.text.sentences import is_rule, own_words, remember_request, split_sentences
from memory_skills.text.words import ACKNOWLEDGEMENTS, is_unspaced, terms

# The odds that it takes to keep a sentence, one that follows a fact, an answer, and a possible correction.
_KEEP, _FOLLOW, _ANSWER, _CHANGE = 0.5, 0.25, 0.45, 0.6
_FAINT = 0.12  # enough for a sentence that turns out to correct a fact
_MAX_ANSWER_TERMS = 6
_MAX_JOINED_CHARS = 400
_FRAGMENT_TERMS = 5
_RARE = 0.85
# Suppositions, and questions that go straight to their verb.
_UNASSERTED = re.compile(
    r"(?i)(?:what if|imagine|suppose|hypothetically|wouldn'?t it"
    r"|i wonder|(?:what|how|why|where) (?:does|do|did|would|should|can)"
    r"|should (?:we|i)|is there|а? ?(?:что,? )?если бы|что,? если|представь)\b|もしも|仮に|假如|假设"
)
_ASKS_HOW_THINGS_ARE = re.compile(r"(?i)(?:which|what|where|who|when|how)\b.{0,30}\b(?:is|are|do|does)\b")
_DEMONSTRATIVE = re.compile(r"(?i)(?:this|these|этот|эта|эти) |こっち|こちら|これは")
_ONLY_NOW = re.compile(
    r"(?i)\b(?:just )?this once\b|\b(?:just|only) for (?:now|today|this)\b|только сейчас|今回だけ|今日だけ"
)


@dataclass
class _Passage:
    """Sentences `start` to `end` of a message, which make one note."""

    start: int
    end: int


def candidates(message: Message, turn: Turn) -> list[Note]:
    sentences = [sentence for sentence in split_sentences(own_words(message.content)) if not remember_request(sentence)]
    notes = _answer(message, sentences[0], turn) if sentences else []
    sentences = sentences[len(notes) :]
    for passage in _passages(sentences):
        before = " ".join(sentences[max(passage.start - 1, 0) : passage.start])
        about = notes[-1].text if notes and before in notes[-1].quote else before
        notes += _notes(message, sentences[passage.start : passage.end], about, turn)
    return notes or _possible_correction(message, sentences, turn)


def _lasting(sentence: str) -> float:
    if forget_topic(sentence) or len(terms(sentence)) < (1 if kind_of(sentence).lasting > 0.9 else 2):
        return 0
    kept = trim(sentence)
    if ACKNOWLEDGEMENTS.issuperset(terms(sentence)) or _UNASSERTED.match(tidy(kept)) or _ONLY_NOW.search(kept):
        return 0
    whole = kind_of(sentence).lasting
    # A fact dropped into a request is half drowned by it.
    with_clause = _between(whole, max((kind_of(clause).lasting for clause in clauses(sentence)), default=0))
    return max(whole, with_clause, kind_of(kept).lasting - 0.1) + _calibration(sentence)


def _between(one: float, other: float) -> float:
    """The probability whose odds are the geometric mean of theirs."""
    both, neither = math.sqrt(one * other), math.sqrt(max((1 - one) * (1 - other), 1e-9))
    return both / (both + neither)


def _calibration(sentence: str) -> float:
    """One classifier serves all scripts. It is too shy of facts in East Asian ones, and too ready in Cyrillic."""
    if sentence.isascii():
        return 0
    return 0.1 if any(map(is_unspaced, sentence)) else -0.2 if re.search("[а-я]{3}", sentence) else 0


def _passages(sentences: list[str]) -> list[_Passage]:
    odds = [_lasting(sentence) for sentence in sentences]
    passages: list[_Passage] = []
    for place, sentence in enumerate(sentences):
        free = passages[-1].end if passages else 0
        if place < free:
            continue
        if passages and free == place and _continues(sentences[passages[-1].start : place], sentence, odds[place]):
            passages[-1].end += 1
        elif odds[place] > _KEEP:
            passages.append(_Passage(_start_of(sentences, free, place), place + 1))
        elif length := _lasting_together(sentences[place : place + 3], odds[place : place + 3]):
            passages.append(_Passage(place, place + length))
    return passages


def _start_of(sentences: list[str], earliest: int, place: int) -> int:
    """A correction begins where the change is announced: "the launch slipped. permits. 2 November now"."""
    for start in range(max(earliest, place - 2), place):
        opening = sentences[start]
        if names_a_change(opening) and _is_remark(opening) and not (forget_topic(opening) or _is_greeting(opening)):
            return start
    return place - (place > earliest and _introduces(sentences[place - 1], sentences[place]))


def _lasting_together(sentences: list[str], odds: list[float]) -> int:
    """How many of these fragments state a fact between them: "cello lesson. every friday"."""
    for length in range(2, len(sentences) + 1):
        run = sentences[:length]
        if max(odds[:length]) > _KEEP or not all(_is_remark(part) and terms(part) for part in run):
            break
        if kind_of(_joined(run)).lasting > _KEEP + 0.1:
            return length
    return 0


def _continues(earlier: list[str], sentence: str, odds: float) -> bool:
    """A mishap and its moral are one lesson, and a sentence that leans on the last one stays with it."""
    if len(" ".join([*earlier, sentence])) > _MAX_JOINED_CHARS or not terms(sentence) or forget_topic(sentence):
        return False
    if odds > _KEEP:
        leans = points_back(tidy(sentence)) and not with_name(tidy(statements(sentence)[0]), tidy(earlier[-1]))
        return (
            leans
            or _DEMONSTRATIVE.match(sentence) is not None
            or len(terms(sentence)) < 3
            or "lessons" in (kind_of(earlier[-1]).category, kind_of(sentence).category)
        )
    is_moral = kind_of(earlier[-1]).category == "lessons" and not _is_question(sentence) and _has_rare_word(sentence)
    if not (_is_remark(sentence) or is_moral):
        return False
    return odds > _FOLLOW or is_moral or _is_fragment(sentence)


def _introduces(earlier: str, sentence: str) -> bool:
    """Whether a sentence that is no fact names what the next one is about."""
    if len(earlier + sentence) > _MAX_JOINED_CHARS or not terms(earlier) or forget_topic(earlier):
        return False
    if _is_greeting(earlier):
        return False
    if _DEMONSTRATIVE.match(sentence):
        return True
    if points_back(tidy(sentence)):
        return not with_name(tidy(sentence), tidy(earlier))
    is_needed = leans_back(sentence) or len(terms(sentence)) < 4 or kind_of(sentence).category == "lessons"
    return (
        _has_rare_word(earlier)
        and not _is_question(earlier)
        and (is_needed or (_is_fragment(earlier) and _is_remark(earlier)))
    )


def _notes(message: Message, sentences: list[str], about: str, turn: Turn) -> list[Note]:
    quote, core = " ".join(sentences), max(sentences, key=_lasting)
    if len(sentences) > 1:
        text = " ".join(tidy(trim(sentence)) for sentence in sentences)
        return [
            Note(
                _resolved(text, about, turn), kind_of(_joined(sentences)).category, quote, message
            )
        ]
    notes, category = [], kind_of(trim(core)).category
    for part in map(tidy, statements(trim(core)) if category in ("knowledge", "identity") else [trim(core)]):
        text = _resolved(part, tidy(about) if about else "", turn)
        notes.append(Note(text, category, quote, message))
        about = about if text != part else text
    return notes


def _resolved(text: str, earlier: str, turn: Turn) -> str:
    if not points_back(text):
        return text
    if topic := forget_topic(earlier):
        return f"({topic}) {text}"
    return (earlier and with_name(text, earlier)) or with_topic(text, earlier, turn)


def _possible_correction(message: Message, sentences: list[str], turn: Turn) -> list[Note]:
    """ "It's 45 minutes as of today" reads like passing talk. It is kept only if it turns out to correct a fact."""
    remarks = [trim(part) for part in sentences[:6] if terms(part) and _may_state(part) and not forget_topic(part)]
    topic = next(filter(None, map(forget_topic, sentences[:6])), "")
    if not remarks or not (topic or any(map(_may_correct, remarks))):
        return []
    text = " ".join(map(tidy, remarks))
    note = Note(
        f"({topic}) {text}" if topic else _resolved(text, "", turn),
        kind_of(_joined(remarks)).category,
        " ".join(remarks),
        message,
    )
    has_value = any(term[0].isdigit() for term in terms(text)) or _has_rare_word(text)
    return [replace(note, is_tentative=not topic)] if has_value and len(text) <= _MAX_JOINED_CHARS else []


def _may_state(sentence: str) -> bool:
    return _is_remark(sentence) or _lasting(sentence) > _FAINT


def _may_correct(sentence: str) -> bool:
    return names_a_change(sentence) or announces_change(sentence) > _CHANGE or _lasting(sentence) > _FAINT


def _answer(message: Message, answer: str, turn: Turn) -> list[Note]:
    """A few words in reply to the agent's question mean something only together with it."""
    asked = split_sentences(own_words(turn.earlier_agent.content[-2000:]))[-2:] if turn.earlier_agent else []
    question = next((sentence for sentence in reversed(asked) if sentence.endswith(("?", "？", "か。"))), "")
    if not question or is_rule(question) or not 0 < len(terms(answer)) <= _MAX_ANSWER_TERMS or len(question) > 200:
        return []
    if len(terms(answer)) > 4 and kind_of(answer).lasting > 0.95 and not set(terms(answer)) & set(terms(question)):
        return []  # a statement of its own
    kind = kind_of_answer(question, answer)
    # A question about how things are, answered with a name or a number.
    is_lookup = _ASKS_HOW_THINGS_ARE.match(question) and not re.search(
        r"(?i)\b(?:should|shall|want|like|would)\b", question
    )
    is_lasting = kind.lasting > (0.15 if is_lookup and _has_rare_word(answer) else _ANSWER)
    return [Note(f"{question} {tidy(answer)}", kind.category, answer, message)] if is_lasting else []


def _joined(sentences: list[str]) -> str:
    return ("、" if "。" in sentences[0] else ", ").join(sentence.rstrip(".。!") for sentence in sentences)


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or kind_of(sentence).odds["question"] > 0.5


def _is_greeting(sentence: str) -> bool:
    return kind_of(sentence).odds["chat"] > 0.8 and not _has_rare_word(sentence)


def _is_remark(sentence: str) -> bool:
    odds = kind_of(sentence).odds
    return (
        not (_is_question(sentence) or _UNASSERTED.match(sentence) or _ONLY_NOW.search(sentence))
        and odds["request"] + odds["maybe"] < 0.6
    )


def _is_fragment(sentence: str) -> bool:
    return len(terms(sentence)) <= _FRAGMENT_TERMS and _has_rare_word(sentence)


def _has_rare_word(sentence: str) -> bool:
    return any(rarity(term) > _RARE for term in terms(sentence)) or any(
        re.match(r"[A-Z]\w", word) for word in tokens(sentence)[1:]
    )
