"""Making a sentence stand on its own, when "it", "she" or "there" points to an earlier one."""

import re

from memory_skills.learn.engine import Turn
from memory_skills.learn.offline.wording import VERBS
from memory_skills.text.keywords import keywords, rarity
from memory_skills.text.sentences import own_words
from memory_skills.text.words import stem, terms

_SUBJECT = re.compile(rf"^((?:[\w`./-]+ ){{0,4}}?[\w`./-]+)(?:'s (?=a |an |the |our )| {VERBS}\b)")
_NO_SUBJECT = re.compile(r"(?i)\b(?:i|we|you|it|its|he|she|they|that|this|there|what|who|which|if|when|and|to|me)\b")
_POINTING_OPENER = re.compile(
    r"(?i)^(?:\w+,? )?(?:it|its|it's|they|they're|their|he|he's"
    r"|his|she|she's|her|that's|that is|that was|that one|those"
    r"|this one|он|она|оно|они|его|её|их|это|там|у него|у неё"
    r"|er|sie|il|elle|él|ella)\b|^(?:それ|その|そこ|あれ|彼|它|他|她|그)"
)
_POINTING_WORD = re.compile(
    r"(?i)\b(?:it|there|them|him|her|туда|там|его|её|них|ним)\b(?! (?:is|are|was|were|has been)\b)"
)
_LEANING_WORD = re.compile(
    r"(?i)\b(?:it|that|there|them|they|he|she|him|her|same|это\w*|так|там|туда|он[аои]?|его|её|их|ним|ней)\b|それ|そう|その|そこ|这样|它"
)
_SELF_CONTAINED_TERMS = 7


def points_back(sentence: str) -> bool:
    if _POINTING_OPENER.match(sentence):
        return True
    # Further in, a pronoun mostly points to something in its own sentence.
    found = _POINTING_WORD.search(sentence)
    return found is not None and len(terms(sentence[: found.start()])) <= 2 and len(terms(sentence)) <= 6


def leans_back(sentence: str) -> bool:
    """Whether some word in it may stand for something said before."""
    return _LEANING_WORD.search(sentence) is not None


def subject_of(sentence: str) -> str:
    found = _SUBJECT.match(sentence)
    return found[1] if found and not _NO_SUBJECT.search(found[1]) else ""


def with_name(sentence: str, earlier: str) -> str:
    """The sentence with its pronoun replaced by what `earlier` is about; empty if that is unclear."""
    if person := re.match(r"(?i)(?:(he|she)('s)?|his|her)\b", sentence):
        names = _names(earlier)
        if len(names) != 1:
            return ""
        return names[0] + ("" if person[1] and not person[2] else "'s") + sentence[person.end() :]
    subject = subject_of(earlier)
    if not subject or (
        subject in _names(earlier) and " " not in subject and re.match(rf"{subject} (?:owns|leads|has)", earlier)
    ):
        return ""
    if thing := re.match(r"(?i)(its|it's|it)\b", sentence):
        return subject + {"its": "'s", "it's": " is", "it": ""}[thing[1].lower()] + sentence[thing.end() :]
    inner = re.sub(r"^(?:The|Our|My)\b", lambda article: article[0].lower(), subject)
    named, count = re.subn(r"\bit(?=[.!]?$| (?:now|too|from|since)\b)", lambda _: inner, sentence, count=1)
    return named if count else ""


def with_topic(sentence: str, earlier: str, turn: Turn) -> str:
    """Open with the most telling words of what came before: "(portal, cutover) They moved it again."."""
    own = set(terms(sentence))
    if not earlier and len(own) > _SELF_CONTAINED_TERMS:
        return sentence
    context = earlier or (own_words(turn.earlier_user.content)[-300:] if turn.earlier_user else "")
    telling = [word for word in keywords(context) if stem(word) not in own and rarity(stem(word)) > 0.5]
    # What both sides mentioned is what they were talking about.
    replied = terms(turn.earlier_agent.content[-600:]) if turn.earlier_agent else []
    echoed = [word for word in telling if stem(word) in replied]
    chosen = list(dict.fromkeys(telling if earlier else echoed + telling))[:3]
    return f"({', '.join(sorted(chosen, key=context.lower().find))}) {sentence}" if chosen else sentence


def _names(sentence: str) -> list[str]:
    capitalized = re.findall(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)*", sentence)
    return list(dict.fromkeys(name for name in capitalized if terms(name) and rarity(terms(name)[0]) > 0.7))
