"""Which sentences of the journal an agent may hear again. An old order or a refused proposal could be obeyed."""

import re
from datetime import date

from memory_skills.recall.asking import PROPOSING
from memory_skills.recall.index import SENTENCE_BITS, Excerpt, Index
from memory_skills.store.facts import Fact
from memory_skills.store.journal import AGENT
from memory_skills.store.layout import Layout
from memory_skills.text.dates import pin_dates
from memory_skills.text.kinds import kind_of
from memory_skills.text.sentences import is_rule

_ORDER_ODDS = 0.5
_FOR_ONCE = (
    r"(?i)^\W*(?:(?:ok|okay|yes|now|and|then)\W+)*(?:just (?!\w+ed\b|got)|please|go ahead|(?:can|could|would) you)"
    r"|\bthis (?:time|once)\b|\bfor now\b|\b(?:need|want) you to|\byou (?:need|have) to"
)
_OF_ONESELF = r"(?i)(?:^|, )(?:I|my|we)\b(?! (?:need|want) you)"
_ASKING_ADVICE = r"(?i)\b(?:recommend|suggest|tips|advice|ideas)"
_ADVISING = (
    r"(?i)\b(?:fix|way|solution|approach|workaround|alternative) (?:is|would be)\b|\byou (?:can|could|should|might)\b"
)
_REFUSING = (
    r"(?i)^\W*(?:\w+\W+)?(?:never|no|nope|nah|not|нет|не|いや|いいえ|不|nein|non|não)(?![a-zа-я])"
    r"|\b(?:don'?t|do not|let'?s not|rather|instead|too (?:risky|much|\w+)|stick with|leave it|no need|won'?t)\b"
    r"|\b(?:another way|something else|bad idea|that would \w+)\b"
)
_ACCEPTING = r"(?i)^\W*(?:ye[spah]+|ok\w*|sure|agreed|go|do it|sounds good|great|perfect|да|ja|oui|s[ií]m?)\b|^はい|^好"

_DATED = r"(?i)\d{4}-\d\d|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|last \w+|ago)\b"


def may_be_heard(index: Index, said: Excerpt, question: str) -> bool:
    if said.role != AGENT:
        return bool(said.name) or not _gives_an_order(said.text)  # a named speaker talks to other people
    answers = sorted(index.excerpts_of([(said.doc >> SENTENCE_BITS) + 1]))
    answer = " ".join(each.text for each in answers[:2] if each.role != AGENT)
    if re.search(_ACCEPTING, answer) and not re.search(_REFUSING, answer):
        return True
    if re.search(PROPOSING, said.text) or re.search(_ADVISING, said.text):
        return not re.search(_REFUSING, answer) and re.search(r"(?i)\byour?\b", question) is not None
    return not re.match(_REFUSING, answer)


def _gives_an_order(sentence: str) -> bool:
    """Asking for advice is none, and people tell much of themselves while they do."""
    if re.search(_ASKING_ADVICE, sentence):
        return False
    first, *later = re.split(r"(?i)[,;:]? (?:so|then|and then) |[;:] ", sentence)
    if any(kind_of(clause).odds["request"] > _ORDER_ODDS or is_rule(clause) for clause in later if not _tells(clause)):
        return True
    return not _tells(first) and bool(re.search(_FOR_ONCE, first) or kind_of(first).odds["request"] > _ORDER_ODDS)


def _tells(clause: str) -> bool:
    return re.search(_OF_ONESELF, clause) is not None


def dating(index: Index, layout: Layout, fact: Fact) -> list[Excerpt]:
    """A fact has the day on which it was said. When the thing happened is often only in the message behind it."""
    from memory_skills.store.sources import sources_of  # which few questions need

    sources = sources_of(layout, [fact.id])[fact.id][:2]
    said = (each for source in sources for each in index.said_at(source.session, source.time))
    dated = (each._replace(text=pin_dates(each.text, date.fromisoformat(each.time[:10]))) for each in said)
    return [each for each in dated if re.search(_DATED, each.text)][:2]
