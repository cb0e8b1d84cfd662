"""Picking a session's goal, state and next step out of its own sentences."""

import re
from collections.abc import Iterator

from memory_skills.capture.messages import AGENT, USER
from memory_skills.recall.index import SENTENCE_BITS, Excerpt
from memory_skills.recall.recaps import Recap
from memory_skills.text.kinds import kind_of
from memory_skills.text.plain import shorten
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

_LINE_CHARS = 130
_NEXT = (
    r"(?i)\b(?:next|still (?:to|need|have|left|open|fail)\w*|to-?do|remain\w*|left to|not yet|tomorrow"
    r"|дальше|осталось|завтра)\b|次[はに]|残[りっ]|下一步"
)


def recap_of(session: str, said: list[Excerpt]) -> Recap:
    return Recap(session, "", said[-1].time if said else "", list(_parts(said)))


def _parts(said: list[Excerpt]) -> Iterator[list[str]]:
    """Nothing for a session in which no work was asked for. The index holds no pasted text, nor an agent's rule."""
    telling = [each for each in said if len(set(terms(each.text)) - ACKNOWLEDGEMENTS) > 1]
    asked = (each for each in telling if each.role == USER and _is_task(each.text))
    if not (goal := next(asked, None)):
        return
    turns = sorted({each.doc >> SENTENCE_BITS for each in telling})
    ending = [each for each in telling if each.doc >> SENTENCE_BITS in turns[-3:] and each != goal]
    step = next((each for each in reversed(ending) if re.search(_NEXT, each.text)), None)
    replies = [each for each in ending if each.role == AGENT and each != step]
    state = next((each for each in replies if each.doc >> SENTENCE_BITS == replies[-1].doc >> SENTENCE_BITS), None)
    for label, excerpt in (("goal", goal), ("state", state), ("next", step)):
        if excerpt:
            yield [label, excerpt.role, excerpt.time, shorten(excerpt.text, _LINE_CHARS)]


def _is_task(sentence: str) -> bool:
    return kind_of(sentence).odds["request"] > 0.3 or bool(
        re.match(r"(?i)(?:let'?s|(?:the |my |our )?goal|(?:i|we) (?:need|want) to)\b", sentence)
    )
