"""The engine that needs no model: small linear classifiers pick and trim the speaker's own sentences."""

from dataclasses import replace

from memory_skills.capture.messages import Message
from memory_skills.learn.clauses import statements, tidy, trim
from memory_skills.learn.engines.interface import Note, Turn, Verdict
from memory_skills.learn.kinds import kind_of, kind_of_answer
from memory_skills.learn.references import points_back, with_name, with_topic
from memory_skills.learn.relations import relation, says_nothing_new, statement
from memory_skills.learn.requests import forget_topic
from memory_skills.store.facts import Fact
from memory_skills.text.sentences import is_rule, own_words, remember_request, split_sentences
from memory_skills.text.words import terms

K = dict(keep=0.55, follow=0.35, replace=0.55, same=0.6, answer=0.6)
_MAX_SENTENCES = 300
_MAX_ANSWER_TERMS = 6
_MAX_JOINED_CHARS = 400


class OfflineEngine:
    batch_size = 1000

    def summarize(self, turns: list[Turn]) -> list[Note]:
        return [note for turn in turns if turn.user for note in _notes(turn.user, turn)]

    def classify(self, note: Fact, related: list[Fact]) -> Verdict:
        odds = [(fact, compare(note, fact)) for fact in related]
        replaced = sorted(
            (pair for pair in odds if pair[1]["replaces"] > K["replace"]), key=lambda pair: -pair[1]["replaces"]
        )
        for fact, odd in odds:
            if odd["same"] > K["same"] and says_nothing_new(fact.text, note.text) and _shares_most(fact, note):
                return Verdict("same", (fact,))
        # One correction seldom overturns two facts, so the second has to be plain.
        targets = [fact for place, (fact, odd) in enumerate(replaced) if not place or odd["replaces"] > 0.9]
        return Verdict("replace", tuple(targets)) if targets else Verdict("add")


def compare(note: Fact, fact: Fact) -> dict[str, float]:
    old, new = (note, fact) if is_later(fact, note) else (fact, note)
    return relation(*(said.text.removeprefix(f"{said.extra('speaker')}: ") for said in (old, new)))


def is_later(fact: Fact, note: Fact) -> bool:
    """A bullet typed without a date is taken to be older than anything said."""
    return fact.moment > note.moment and not fact.extra("undated")


def _shares_most(fact: Fact, note: Fact) -> bool:
    """A wrong merge loses the note, while a missed one only repeats it."""
    said = set(statement(note.text).terms)
    return len(said & set(statement(fact.text).terms)) >= 0.6 * len(said)


def _notes(message: Message, turn: Turn) -> list[Note]:
    sentences = split_sentences(own_words(message.content))[:_MAX_SENTENCES]
    notes = _answer(message, sentences[0], turn) if sentences else []
    for place in range(len(notes), len(sentences)):
        sentence, earlier = sentences[place], sentences[place - 1] if place else ""
        follows = bool(notes) and notes[-1].quote.endswith(earlier)
        if remember_request(sentence) or forget_topic(sentence) or not _is_lasting(sentence, follows):
            continue
        text = trim(sentence)
        category = kind_of(text).category
        if follows and _continues(notes[-1], text, category):
            joined = "lessons" if category == "lessons" else notes[-1].category
            notes[-1] = replace(
                notes[-1], text=f"{notes[-1].text} {tidy(text)}", quote=f"{notes[-1].quote} {sentence}", category=joined
            )
            continue
        about = notes[-1].text if follows else tidy(earlier) if earlier else ""
        for part in statements(text) if category == "knowledge" else [text]:
            resolved = _resolved(tidy(part), about, turn)
            notes.append(Note(resolved, category, sentence, message))
            about = about if resolved != tidy(part) else resolved
    return notes


def _is_lasting(sentence: str, follows_fact: bool) -> bool:
    if len(terms(sentence)) < (1 if follows_fact or kind_of(sentence).lasting > 0.9 else 2):
        return False
    lasting = max(kind_of(sentence).lasting, kind_of(trim(sentence)).lasting - 0.1)
    return lasting > (K["follow"] if follows_fact else K["keep"])


def _continues(note: Note, text: str, category: str) -> bool:
    """A mishap and its moral are one lesson; a sentence that leans on the last one stays with it."""
    if len(note.text + text) > _MAX_JOINED_CHARS:
        return False
    leans = points_back(tidy(text)) and not with_name(tidy(statements(text)[0]), note.text)
    return note.category == "lessons" or leans or len(terms(text)) < 3 or kind_of(text).lasting < K["keep"]


def _resolved(text: str, earlier: str, turn: Turn) -> str:
    if not points_back(text):
        return text
    if earlier and (named := with_name(text, earlier)):
        return named
    context = forget_topic(earlier) or (earlier if len(terms(earlier)) > 1 else own_words(turn.earlier_agent)[-300:])
    return with_topic(text, context or own_words(turn.earlier_user)[-300:])


def _answer(message: Message, answer: str, turn: Turn) -> list[Note]:
    """A few words in reply to the agent's question mean something only together with it."""
    asked = split_sentences(own_words(turn.earlier_agent[-2000:]))[-2:]
    question = next((sentence for sentence in reversed(asked) if sentence.endswith(("?", "？", "か。"))), "")
    if not question or is_rule(question) or not 0 < len(terms(answer)) <= _MAX_ANSWER_TERMS or len(question) > 200:
        return []
    kind = kind_of_answer(question, answer)
    return [Note(f"{question} {tidy(answer)}", kind.category, answer, message)] if kind.lasting > K["answer"] else []
