"""Wording a sentence to stand alone: trimmed, split into its statements, and with names for its pronouns."""

import re

from memory_skills.learn.engine import Turn
from memory_skills.text.keywords import keywords, rarity
from memory_skills.text.kinds import kind_of
from memory_skills.text.sentences import is_standing, own_words
from memory_skills.text.words import stem, terms

_BREAK = re.compile(r"(?:[,;] | [-–—]+ |[、，；])| (?=so (?:can|could|please|just)\b|and (?:can|could) you\b)")
_CLAUSE = re.compile(r"[,;:] | [-–—]+ |[、，；]| (?=(?:since|because|so|as) )")
_CONDITION = re.compile(
    r"(?i)(?:in|on|at|for|here|when|if|в|на|для|здесь)\b(?! (?:general|context|the record))|.*では$"
)
_FILLER = (
    r"(?:oh|ok|okay|ah|ha|lol|ugh|hey|hi|right|yeah|yep|nope|well|so|and|but|also|btw|fyi|anyway|by the way|heads[- ]up"
    r"|just so you know|for context|one more thing|actually|кстати|да|ну|и|а|но|ок|übrigens|au fait|por cierto)"
)
_OPENING = re.compile(
    rf"(?i)^(?:{_FILLER}[,:!]? )+|^(?:ちなみに|そういえば|あと|あ|ところで|对了|另外)[、，]|^ちなみに"
)
_CLOSING = re.compile(r"(?i),? (?:btw|fyi|by the way|tbh|lol|just so you know)(?=[,.!]|$)")
VERBS = (
    r"(?:is|are|was|were|has|have|owns|runs|uses|lives|handles|leads|manages|maintains|listens|needs|goes|moved|slipped"
    r"|starts|ends|ships|takes|works|sits|stores|holds|expires|belongs|reviews|approves|will|must|got|does|gets)"
)
_OWN_VERB = r"(?:[Ii]|[Ww]e)(?:'m|'re| am| live| work| use| run| have| speak| lead| own| prefer) "
_SECOND_STATEMENT = re.compile(rf"(?:,? and|;) (?!(?:it|they|that) )(?=(?:[\w`./'-]+ ){{1,4}}{VERBS} |{_OWN_VERB})")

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


def tidy(text: str) -> str:
    """Without opening and closing filler, and written as a sentence."""
    text = _CLOSING.sub("", _OPENING.sub("", text)).strip(" ,;、，") or text
    first = text.partition(" ")[0]
    # A lower-case opening may be a command or a name, which must keep its spelling.
    if re.fullmatch(
        r"(?:the|we|i|our|my|a|an|all|every|it|its|never|always|no|don|do|in|on|when|if|please)(?:'\w+)?", first
    ):
        text = text[0].upper() + text[1:]
    return text + "." if text[-1].isalnum() and text[-1] < "\u3005" and "/" not in text.rpartition(" ")[2] else text


def trim(sentence: str) -> str:
    """Drop an opening reaction and a closing request or question, where what remains is still a fact."""
    breaks = list(_BREAK.finditer(sentence))[:12]
    for found in breaks:
        head, tail = sentence[: found.start()], sentence[found.end() :]
        odds = kind_of(tail).odds
        if odds["request"] + odds["question"] + odds["chat"] > 0.93 and _stands_alone(head) and _is_aside(tail):
            sentence = head
            break
    for found in breaks[:1]:
        head, tail = sentence[: found.start()], sentence[found.end() :]
        # Before ", by the way," stands the subject, and "from now on" or "in this repo" is part of the rule.
        is_needed = _OPENING.match(tail) or is_standing(head) or _CONDITION.match(head)
        is_reaction = len(terms(head)) < 2 and all(rarity(term) < 0.7 for term in terms(head)) and not is_needed
        is_request = (
            kind_of(head).odds["request"] > 0.9 and _is_aside(head) and re.match(r"(?i)(?:i|we|my|our)\b", tail)
        )
        if tail and kind_of(head).lasting < 0.1 and (is_reaction or is_request) and _stands_alone(tail):
            return tail
    return sentence


def _is_aside(clause: str) -> bool:
    """A request may be the rule that a lesson ends in. One that is asked, or is about "this", is not."""
    marks = (
        r"(?i)[?？]$|\b(?:can|could|would) you\b|\b(?:this|these"
        r"|now|today|please)\b|можешь|сейчас|て(?:ください)?。?$|帮我|一下"
    )
    return re.search(marks, clause) is not None


def _stands_alone(clause: str) -> bool:
    is_unfinished = clause.endswith(("から", "ので", "んで", "けど", "が", "て", "で"))
    return not is_unfinished and len(terms(clause)) > 1 and kind_of(clause).lasting > 0.6


def clauses(sentence: str) -> list[str]:
    """Each clause that could state something, alone and with the rest of the sentence."""
    parts = _CLAUSE.split(sentence, maxsplit=6)
    found = [*parts, *(", ".join(parts[start:]) for start in range(1, len(parts)))]
    return [clause for clause in found if len(terms(clause)) > 2 and clause != sentence]


def statements(sentence: str) -> list[str]:
    """Split "A is X and B owns it", so that correcting one half later leaves the other standing."""
    for found in _SECOND_STATEMENT.finditer(sentence):
        head, tail = sentence[: found.start()], sentence[found.end() :]
        is_whole = re.search(rf"\S {VERBS} \S|\b{_OWN_VERB}", head) and not re.search(
            r"(?i)\b(?:if|when|because|unless|between)\b", head
        )
        if is_whole and kind_of(head).lasting > 0.3 and kind_of(tail).odds["request"] < 0.5:
            return [head, *statements(tail)]
    return [sentence]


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
