"""The engine that asks a language model, through litellm or the Claude Code command line."""

import json
from collections.abc import Callable

from memory_skills.bundled import render, template_path
from memory_skills.errors import EngineError
from memory_skills.learn.engines.checks import checked_note, parse_reply
from memory_skills.learn.engines.interface import Note, Turn, Verdict
from memory_skills.learn.engines.litellm_call import Reply
from memory_skills.learn.engines.offline import OfflineEngine, compare, is_later
from memory_skills.learn.engines.usage import count_junk, count_usage, is_weak, usage_today
from memory_skills.learn.kinds import kind_of
from memory_skills.learn.relations import says_nothing_new
from memory_skills.store.facts import Fact
from memory_skills.store.files import Json
from memory_skills.store.layout import Layout
from memory_skills.store.settings import Settings, is_disabled
from memory_skills.text.plain import shorten
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.words import terms

Ask = Callable[[Settings, str, str, Json | None], Reply]

_ACKNOWLEDGEMENTS = frozenset(
    terms(
        "go ahead continue proceed good great nice perfect cool fine right looks lgtm thx ty cheers ping pong keep alive"
    )
    + terms("keepalive heartbeat HEARTBEAT_OK noted understood welcome approve")
)
_MAX_USER_CHARS = 6000
_MAX_AGENT_CHARS = 1200
_PLAIN_JUNK = 0.05


class ModelEngine:
    def __init__(self, layout: Layout, settings: Settings, ask: Ask) -> None:
        self._layout, self._settings, self._ask = layout, settings, ask
        self._offline = OfflineEngine()
        self.batch_size = 4

    def summarize(self, turns: list[Turn]) -> list[Note]:
        if self._is_capped():
            return self._offline.summarize(turns)
        turns = [turn for turn in turns if not _is_bare_acknowledgement(turn)]
        if is_weak(self._layout, self._settings.model):
            return self._summarize_gated(turns)
        notes = self._propose(turns)
        junk = [
            turn
            for turn in turns
            if turn.user and _lasting(turn.user.content) < _PLAIN_JUNK and not self._offline.summarize([turn])
        ]
        noted = [turn for turn in junk if any(note.source in (turn.user, turn.agent) for note in notes)]
        count_junk(self._layout, self._settings.model, len(junk), len(noted))
        # The end of a very long message is not sent, and must not go unread.
        long = [turn for turn in turns if turn.user and len(own_words(turn.user.content)) > _MAX_USER_CHARS]
        return notes + self._offline.summarize(long)

    def _summarize_gated(self, turns: list[Turn]) -> list[Note]:
        """The offline engine says which sentences hold a fact. A weak model only words them, a turn at a time."""
        notes = []
        for turn in turns:
            if picked := self._offline.summarize([turn]):
                worded = [note for note in self._propose([turn]) if any(_overlap(note, other) for other in picked)]
                notes += worded + [note for note in picked if not any(_overlap(note, other) for other in worded)]
        return notes

    def _propose(self, turns: list[Turn]) -> list[Note]:
        if not turns:
            return []
        reply = self._call("summarize", {"turns": [_shown(turn) for turn in turns]}, "notes")
        if not isinstance(reply["notes"], list):
            raise EngineError("The model's notes are not a list.")
        return [note for proposal in reply["notes"] if (note := checked_note(proposal, turns))]

    def classify(self, note: Fact, related: list[Fact]) -> Verdict:
        related = [fact for fact in related if compare(note, fact)["adds"] < 0.98]
        if not related or self._is_capped() or is_weak(self._layout, self._settings.model):
            return self._offline.classify(note, related)
        stored = [
            {"number": number, "said": "later" if is_later(fact, note) else "earlier", "fact": fact.text}
            for number, fact in enumerate(related, 1)
        ]
        reply = self._call("classify", {"stored": stored, "note": note.text}, "action")
        action, numbers = reply["action"], reply.get("numbers", [])
        if action not in ("add", "same", "replace") or not isinstance(numbers, list):
            raise EngineError(f"The model chose {shorten(str(action), 40)!r}, not add, same or replace.")
        facts = tuple(fact for number, fact in enumerate(related, 1) if number in numbers)
        if action == "replace" and facts:
            return Verdict("replace", facts)
        if action == "same" and facts and says_nothing_new(facts[0].text, note.text):
            return Verdict("same", facts)
        return Verdict("add")

    def _is_capped(self) -> bool:
        return bool(usage_today(self._layout)["calls"] >= self._settings.daily_calls)

    def _call(self, task: str, data: Json, key: str) -> Json:
        if is_disabled():
            raise EngineError("MEMSKILLS_DISABLE is set, so no model is called. Unset it.")
        schema = json.loads(template_path(f"prompts/{task}.json").read_bytes())
        count_usage(self._layout, calls=1)
        # As JSON, nothing that was said can pass for another speaker or for our instructions.
        reply = self._ask(self._settings, render(f"prompts/{task}.md"), json.dumps(data, ensure_ascii=False), schema)
        count_usage(self._layout, tokens=reply.tokens)
        return parse_reply(reply.text, key)


def _shown(turn: Turn) -> Json:
    shown = {
        "agent_before": own_words(turn.earlier_agent)[-300:],
        "user_name": turn.user.name if turn.user else "",
        "user": shorten(own_words(turn.user.content), _MAX_USER_CHARS) if turn.user else "",
        "agent_reply": shorten(own_words(turn.agent.content), _MAX_AGENT_CHARS) if turn.agent else "",
    }
    return {speaker: redact(text) for speaker, text in shown.items() if text}


def _is_bare_acknowledgement(turn: Turn) -> bool:
    """A "yes" to a question is an answer, and a long reply to "go ahead" may have found something out."""
    said = set(terms(own_words(turn.user.content))) - _ACKNOWLEDGEMENTS if turn.user else set()
    is_answer = turn.user is not None and turn.earlier_agent.endswith(("?", "？"))
    return not (said or is_answer or (turn.agent and len(turn.agent.content) > 200))


def _lasting(text: str) -> float:
    return max((kind_of(sentence).lasting for sentence in split_sentences(own_words(text))[:50]), default=0)


def _overlap(one: Note, other: Note) -> bool:
    return one.source == other.source and (one.quote in other.quote or other.quote in one.quote)
