"""Layer 1 with a model: the request for some turns, and the notes in its reply that the turns bear out."""

import json
import re

from memory_skills.capture.guidance import read_guidance
from memory_skills.learn.engine import Turn
from memory_skills.learn.known import CURRENT, Known
from memory_skills.learn.model.evidence import inventions, passage_with, tags_from
from memory_skills.learn.model.replies import Noted, Notes, Withdrawn
from memory_skills.learn.notes import Draft
from memory_skills.recall.index import NOTES
from memory_skills.store.facts import NOTED, Fact, Note
from memory_skills.store.files import Json
from memory_skills.store.journal import Message
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import is_rule, own_words
from memory_skills.text.words import terms

_CLOSE_TO_USER, _CLOSE_TO_AGENT, _LATEST_NOTES = 4, 2, 4
_KNOWN_CHARS = 240
_STATED = 0.3  # the share of a fact's words that the user said, if it is theirs
_RULE_FROM_REPLY = 0.5  # the share of its words that only the reply has

Quoted = tuple[Message, str]

MAX_USER_CHARS, MAX_AGENT_CHARS = 8000, 2400
_BEFORE_CHARS, _BEFORE_A_LONG_MESSAGE_CHARS, _SHORT_MESSAGE_CHARS = 1200, 400, 300
_OPTION = r"(?im)^[#\s(]*(?:\d{1,2}[.)]|[a-e][.)]|(?:option|variant|вариант|方案|案) ?\w).{1,140}"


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

    def notes_in(self, reply: Notes) -> list[Draft]:
        notes = [self._withdrawal(each) for each in reply.withdrawn] + [self._note(each) for each in reply.notes]
        return list(filter(None, notes))

    def _note(self, noted: Noted) -> Draft | None:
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
        return Draft(
            text,
            noted.category,
            lead[1],
            lead[0],
            tags_from(noted.keywords, text),
            is_always=noted.always,
            cited=agents if users else None,
            worded=self._worded,
            replaces=self._hidden(noted.replaces, by_user=users is not None),
        )

    def _withdrawal(self, withdrawn: Withdrawn) -> Draft | None:
        fact, found = self._known.get(withdrawn.id), self._quoted(withdrawn.turn, withdrawn.quote, withdrawn.quote)
        if not fact or not found or not (lead := found[1] or found[2]):
            return None
        hidden = self._hidden([withdrawn.id], by_user=found[1] is not None)
        return Draft(
            fact.text, fact.category, lead[1], lead[0], worded=self._worded, replaces=hidden, is_retraction=True
        )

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
    facts: list[Fact] = [note for note in known.index.notes(limit=50) if note.session == messages[0].session]
    del facts[_LATEST_NOTES:]
    for turn in turns:
        for message, count in ((turn.user, _CLOSE_TO_USER), (turn.agent, _CLOSE_TO_AGENT)):
            facts += known.closest(own_words(message.content), (*CURRENT, NOTES), count) if message else []
    replaced = {old for note in facts if note.status == NOTED for old in note.replaces}
    unsure = [note for note in facts if isinstance(note, Note) and (note.is_retraction or note.is_tentative)]
    stated = (fact for fact in facts if fact not in unsure and fact.id not in replaced)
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


def shown_turn(number: int, turn: Turn) -> Json:
    """The first turn of a request brings what went before it. The others have that above them."""
    said = own_words(turn.user.content, keep_markers=True) if turn.user else ""
    room = _BEFORE_CHARS if len(said) < _SHORT_MESSAGE_CHARS else _BEFORE_A_LONG_MESSAGE_CHARS
    before = turn.earlier_agent if number == 1 else None
    asked = turn.earlier_user if number == 1 and not turn.user else None
    texts = {
        "user_before": both_ends(own_words(asked.content), _BEFORE_A_LONG_MESSAGE_CHARS) if asked else "",
        "agent_before": both_ends(prose(before.content), room) if before else "",
        "user_name": turn.user.name if turn.user else "",
        "user": both_ends(said, MAX_USER_CHARS),
        "agent": both_ends(prose(turn.agent.content), MAX_AGENT_CHARS) if turn.agent else "",
    }
    return {"turn": number} | {speaker: redact(text) for speaker, text in texts.items() if text}


def prose(reply: str) -> str:
    """Without markup, and with only the opening of a long block of code. A short one is often the command to know."""
    reply = re.sub(r"(?s)```[\w+-]*\n?(.*?)(?:```|\Z)", lambda block: _opening(block[1]), reply)
    reply = re.sub(r"\[([^\[\]\n]{1,200})\]\([^()\n]{1,500}\)", r"\1", reply).replace("**", "")
    return "\n".join(filter(None, (" ".join(line.split()).lstrip("# ") for line in reply.splitlines())))


def both_ends(text: str, limit: int) -> str:
    """A finding tends to open or close a reply. Options in between are kept, since the user may pick one."""
    if len(text) <= limit:
        return text
    end = limit // 2
    options = "\n".join(re.findall(_OPTION, text[end:-end]))[:end]
    return "\n".join(filter(None, [text[:end], "…", options, "…" * bool(options), text[-end:]]))


def _opening(code: str) -> str:
    return code if len(code) <= 200 else f"{code[:120]}…\n"
