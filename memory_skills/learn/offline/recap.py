"""Picking a session's goal, state and next step out of its own sentences."""

import re
from collections.abc import Iterator

from memory_skills.learn.offline.judging import is_for_once
from memory_skills.recall.index import SENTENCE_BITS, Excerpt
from memory_skills.recall.recaps import Recap
from memory_skills.store.journal import AGENT, USER
from memory_skills.text.keywords import rarity
from memory_skills.text.kinds import kind_of
from memory_skills.text.plain import shorten
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

_LINE_CHARS = 130
_TELLING, _LEAST_FOLLOW_UP, _STATED = 0.45, 1, 1
_GOAL = r"(?i)(?:let'?s|(?:the |my |our )?goal|(?:i|we) (?:need|want) to)\b"
_CALLING_OFF = r"(?i)\b(?:never ?mind|(?:forget|abandon|cancel|scrap|revert) (?:it|that|all|everything|the whole))\b"
_NEXT = (
    r"(?i)\b(?:next|still (?:to|need|have|left|open|fail)\w*|to-?do|remain\w*|left to|not yet|tomorrow"
    r"|дальше|осталось|завтра)\b|次[はに]|残[りっ]|下一步"
)


def recap_of(session: str, said: list[Excerpt]) -> Recap:
    return Recap(session, "", said[-1].time if said else "", list(_parts(said)))


def _parts(said: list[Excerpt]) -> Iterator[list[str]]:
    """Nothing for a session in which no work was asked for. The index holds no pasted text, nor an agent's rule."""
    telling = [each for each in said if len(set(terms(each.text)) - ACKNOWLEDGEMENTS) > 1]
    # What was called off is no goal. Nor is a permission for once, which the next session could take as its own.
    stops = [each.doc for each in said if each.role == USER and re.search(_CALLING_OFF, each.text)]
    telling = [each for each in telling if each.doc > max(stops, default=0) and not is_for_once(each.text)]
    asked = [each for each in telling if each.role == USER and _is_task(each.text)]
    goal = max(asked, key=lambda each: _follow_up(each, telling), default=None)
    if not goal:
        return
    turns = sorted({each.doc >> SENTENCE_BITS for each in telling})
    ending = [each for each in telling if each.doc >> SENTENCE_BITS in turns[-3:] and each != goal]
    step = next((each for each in reversed(ending) if re.search(_NEXT, each.text)), None)
    replies = [each for each in ending if each.role == AGENT and each != step]
    state = next((each for each in replies if each.doc >> SENTENCE_BITS == replies[-1].doc >> SENTENCE_BITS), None)
    # An errand that nothing else in the session came back to, and that left nothing open, was not its goal.
    if not step and _follow_up(goal, telling) < _LEAST_FOLLOW_UP:
        return
    for label, excerpt in (("goal", goal), ("state", state), ("next", step)):
        if excerpt:
            yield [label, excerpt.role, excerpt.time, shorten(excerpt.text, _LINE_CHARS)]


def _follow_up(task: Excerpt, said: list[Excerpt]) -> float:
    """How much of the later talk, past its own reply, has its words."""
    own, later = set(terms(task.text)), dict[int, set[str]]()
    for each in said:
        if (turn := each.doc >> SENTENCE_BITS) > (task.doc >> SENTENCE_BITS) + 1:
            later.setdefault(turn, set()).update(own.intersection(terms(each.text)))
    shared = (sum(rarity(term) for term in some if rarity(term) > _TELLING) for some in later.values())
    return sum(min(each, 2) for each in shared) + _STATED * bool(re.match(_GOAL, task.text))


def _is_task(sentence: str) -> bool:
    return kind_of(sentence).odds["request"] > 0.3 or bool(re.match(_GOAL, sentence))
