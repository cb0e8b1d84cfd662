"""Layer 1 with a model: the request for some turns, and the notes in its reply that the turns bear out."""

import json

from memory_skills.capture.guidance import read_guidance
from memory_skills.learn.engine import Turn
from memory_skills.learn.known import CURRENT, Known
from memory_skills.learn.model.evidence import inventions, passage_with, tags_from
from memory_skills.learn.model.replies import Noted, Notes, Withdrawn
from memory_skills.learn.model.shown import prose, shown_turn
from memory_skills.learn.notes import Note
from memory_skills.recall.index import NOTES
from memory_skills.store.facts import NOTED, Fact
from memory_skills.store.files import Json
from memory_skills.store.journal import Message
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.sentences import is_rule, own_words
from memory_skills.text.words import terms

_CLOSE_TO_USER, _CLOSE_TO_AGENT, _LATEST_NOTES = 4, 2, 4
_KNOWN_CHARS = 240
_STATED = 0.3  # the share of a fact's words that the user said, if it is theirs
_RULE_FROM_REPLY = 0.5  # the share of its words that only the reply has

Quoted = tuple[Message, str]


class Noting:
    def __init__(self, turns: list[Turn], known: Known | None, worded: str) -> None:
        self._turns, self._worded = turns, worded
        self._known = {f"k{number}": fact for number, fact in enumerate(_bearing_on(turns, known) if known else [], 1)}
        guidance = read_guidance(known.layout) if known else None
        shown: Json = {
            "also_remember": guidance and guidance.remember,
            "never_record": guidance and guidance.never,
            "known": {key: shorten(fact.text, _KNOWN_CHARS) for key, fact in self._known.items()},
            "turns": [shown_turn(number, turn) for number, turn in enumerate(turns, 1)],
        }
        self.data = {name: value for name, value in shown.items() if value}

    def notes_in(self, reply: Notes) -> list[Note]:
        notes = [self._withdrawal(each) for each in reply.withdrawn] + [self._note(each) for each in reply.notes]
        return list(filter(None, notes))

    def _note(self, noted: Noted) -> Note | None:
        """None unless it is quoted truly and invents nothing. The quote itself is no fact, so it cannot stand in."""
        text = one_line(noted.fact)
        if not (text and (found := self._quoted(noted.turn, noted.user_said, noted.agent_said))):
            return None
        turn, users, agents = found
        if inventions(text, f"{self._all_shown()} {_all_said(turn)}"):
            return None
        sets_rule = noted.category == "preferences" or is_rule(text)
        if users and sets_rule and self._is_from_reply(text, turn):
            users, agents = None, agents or (turn.agent and (turn.agent, passage_with(text, turn.agent.content)))
        elif users and agents and agents[0] is turn.agent and not sets_rule and _only_prompted(users[1], text):
            users = None
        lead = users or agents
        if not lead or not lead[1] or (not users and noted.category == "identity"):
            return None  # also the agent's guess about the user
        return Note(
            text,
            noted.category,
            lead[1],
            lead[0],
            tags_from(noted.keywords, text),
            always=noted.always,
            cited=agents if users else None,
            worded=self._worded,
            replaces=self._hidden(noted.replaces, by_user=users is not None),
        )

    def _withdrawal(self, withdrawn: Withdrawn) -> Note | None:
        fact, found = self._known.get(withdrawn.id), self._quoted(withdrawn.turn, withdrawn.quote, withdrawn.quote)
        if not fact or not found or not (lead := found[1] or found[2]):
            return None
        hidden = self._hidden([withdrawn.id], by_user=found[1] is not None)
        return Note(fact.text, fact.category, lead[1], lead[0], worded=self._worded, replaces=hidden, retracts=True)

    def _quoted(self, number: int, user_said: str, agent_said: str) -> tuple[Turn, Quoted | None, Quoted | None] | None:
        """A model may miscount the turns, so the others are tried too."""
        turns = sorted(enumerate(self._turns, 1), key=lambda pair: abs(pair[0] - number))
        for _, turn in turns:
            if turn.user and user_said and (passage := passage_with(user_said, own_words(turn.user.content))):
                return turn, (turn.user, passage), _agents(agent_said, turn)
        return next(((turn, None, found) for _, turn in turns if (found := _agents(agent_said, turn))), None)

    def _is_from_reply(self, rule: str, turn: Turn) -> bool:
        """The user cannot have accepted what the agent said only afterwards, perhaps because a web page told it to."""
        if not turn.agent or not turn.user:
            return False
        earlier = self._turns[: self._turns.index(turn)]
        heard = " ".join(
            [_all_said(turn, with_reply=False), *map(_all_said, earlier), json.dumps(self.data.get("known"))]
        )
        own, replied = set(terms(rule)), set(terms(turn.agent.content)) - set(terms(heard))
        is_unrelated = len(own & replied) > _RULE_FROM_REPLY * len(own) and own.isdisjoint(terms(turn.user.content))
        return is_unrelated or bool(inventions(rule, heard))

    def _hidden(self, keys: list[str], *, by_user: bool) -> tuple[str, ...]:
        """An agent's note hides nothing of the user's: it may never be approved."""
        facts = (self._known[key] for key in keys if key in self._known)
        return tuple(fact.id for fact in facts if by_user or fact.origin != "user")

    def _all_shown(self) -> str:
        shown = [text for turn in self.data["turns"] for text in turn.values() if isinstance(text, str)]
        return " ".join([*shown, *(fact.text for fact in self._known.values())])


def _bearing_on(turns: list[Turn], known: Known) -> list[Fact]:
    """The closest facts, and the session's last notes, which "no, not that" may be about."""
    messages = [message for turn in turns for message in (turn.user, turn.agent) if message]
    facts = [note for note in known.index.facts(NOTED, limit=50) if note.extra("session") == messages[0].session]
    del facts[_LATEST_NOTES:]
    for turn in turns:
        for message, count in ((turn.user, _CLOSE_TO_USER), (turn.agent, _CLOSE_TO_AGENT)):
            facts += known.closest(own_words(message.content), (*CURRENT, NOTES), count) if message else []
    replaced = {old for note in facts if note.status == NOTED for old in note.replaces}
    stated = (fact for fact in facts if not (fact.extra("retracts") or fact.extra("tentative") or fact.id in replaced))
    return list({fact.text: fact for fact in stated}.values())


def _agents(quote: str, turn: Turn) -> Quoted | None:
    for message in filter(None, [turn.earlier_agent, turn.agent] if quote else []):
        if passage := passage_with(quote, prose(message.content)):
            return message, passage
    return None


def _only_prompted(said: str, fact: str) -> bool:
    """What the agent found stays the agent's word, though the user asked or reported the trouble."""
    own = set(terms(fact))
    return said.endswith(("?", "？")) or len(own & set(terms(said))) < _STATED * len(own)


def _all_said(turn: Turn, *, with_reply: bool = True) -> str:
    typed = [own_words(message.content) + f" {message.name}" for message in (turn.earlier_user, turn.user) if message]
    replies = [turn.earlier_agent, turn.agent if with_reply else None]
    return " ".join([*typed, *(prose(message.content) for message in replies if message)])
