"""Trimming a sentence to the part that states something, and splitting one that states two things."""

import re

from memory_skills.text.keywords import rarity
from memory_skills.text.kinds import kind_of
from memory_skills.text.sentences import is_standing
from memory_skills.text.words import terms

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
