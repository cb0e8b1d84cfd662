"""The engine that asks a language model, through litellm or the Claude Code command line."""

import json
from collections.abc import Callable
from dataclasses import replace

from memory_skills.bundled import render, template_path
from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.messages import USER
from memory_skills.capture.pause import is_paused
from memory_skills.errors import EngineError
from memory_skills.learn.interface import Note, Turn, Verdict
from memory_skills.learn.model.call import Reply
from memory_skills.learn.model.checks import checked_note, parse_reply
from memory_skills.learn.model.usage import count_junk, count_usage, is_weak, usage_today
from memory_skills.learn.offline.engine import OfflineEngine, compare, is_later
from memory_skills.learn.offline.kinds import ACKNOWLEDGEMENTS, kind_of
from memory_skills.learn.offline.references import leans_back
from memory_skills.learn.offline.relations import says_nothing_new
from memory_skills.store.facts import Fact
from memory_skills.store.files import Json
from memory_skills.store.layout import Layout
from memory_skills.store.settings import Settings, is_disabled
from memory_skills.store.status import last_failure
from memory_skills.text.plain import shorten
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.words import terms

Ask = Callable[[Settings, str, str, Json], Reply]

MAX_USER_CHARS = 6000
MAX_AGENT_CHARS = 1200
_PLAINLY_UNRELATED = 0.99  # by the offline classifier; the model is not asked about such a fact
_PLAIN_JUNK = 0.05
TURNS_PER_CALL = 4


class ModelEngine:
    def __init__(self, layout: Layout, settings: Settings, ask: Ask) -> None:
        self._layout, self._settings, self._ask = layout, settings, ask
        self._offline = OfflineEngine()
        # After a failure the request is made smaller, in case its size was the cause.
        self.batch_size = 1 if last_failure(layout, "learning") else TURNS_PER_CALL

    def summarize(self, turns: list[Turn]) -> list[Note]:
        if self._is_capped():
            return self._offline.summarize(turns)
        turns = [turn for turn in turns if not _is_bare_acknowledgement(turn)]
        if not self._is_weak():
            notes = self._propose(turns)
            count_junk(self._layout, self._settings.model, len(notes), sum(map(_is_plain_junk, notes)))
            if self._is_weak():
                return _gated(notes, self._offline.summarize(turns))
            # The end of a very long message is not sent, and must not go unread.
            long = [turn for turn in turns if turn.user and len(own_words(turn.user.content)) > MAX_USER_CHARS]
            return [
                note for note in notes if note.source.role == USER or note.category == "lessons"
            ] + self._offline.summarize(long)
        picks = [(replace(turn, agent=None), self._offline.summarize([turn])) for turn in turns]
        return [note for turn, picked in picks if picked for note in _gated(self._propose([turn]), picked)]

    def _is_weak(self) -> bool:
        return is_weak(self._layout, self._settings.model)

    def _guidance(self) -> Json:
        guidance = read_guidance(self._layout)
        return {
            name: items
            for name, items in (("also_remember", guidance.remember), ("never_record", guidance.never))
            if items
        }

    def _propose(self, turns: list[Turn]) -> list[Note]:
        if not turns:
            return []
        schema = _schema("summarize")
        # Left without a bound, a small model writes notes until its tokens run out.
        schema["properties"]["notes"]["maxItems"] = 2 + sum(
            len(terms(turn.user.content)) // 8 + 1 for turn in turns if turn.user
        )
        reply = self._call("summarize", self._guidance() | {"turns": [_shown(turn) for turn in turns]}, schema)
        if not isinstance(reply["notes"], list):
            raise EngineError("The model's notes are not a list.")
        return [note for proposal in reply["notes"] if (note := checked_note(proposal, turns))]

    def classify(self, note: Fact, related: list[Fact]) -> Verdict:
        related = [fact for fact in related if compare(note, fact)["adds"] < _PLAINLY_UNRELATED]
        if not related or self._is_capped() or self._is_weak():
            return self._offline.classify(note, related)
        stored = [
            {"number": number, "said": "later" if is_later(fact, note) else "earlier", "fact": fact.text}
            for number, fact in enumerate(related, 1)
        ]
        reply = self._call("classify", {"stored": stored, "note": note.text}, _schema("classify"))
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

    def _call(self, task: str, data: Json, schema: Json) -> Json:
        if is_disabled():
            raise EngineError("MEMSKILLS_DISABLE is set, so no model is called. Unset it.")
        if is_paused(self._layout):
            raise EngineError("memskills is paused, so no model is called. Run `memskills resume`.")
        count_usage(self._layout, calls=1)
        # As JSON, nothing that was said can pass for another speaker or for our instructions.
        reply = self._ask(self._settings, render(f"prompts/{task}.md"), json.dumps(data, ensure_ascii=False), schema)
        count_usage(self._layout, tokens=reply.tokens)
        return parse_reply(reply.text, schema["required"][0])


def _schema(task: str) -> Json:
    return dict(json.loads(template_path(f"prompts/{task}.json").read_bytes()))


def _shown(turn: Turn) -> Json:
    shown = {
        "agent_before": own_words(turn.earlier_agent)[-300:] if _needs_context(turn) else "",
        "user_name": turn.user.name if turn.user else "",
        "user": shorten(own_words(turn.user.content), MAX_USER_CHARS) if turn.user else "",
        "agent_reply": shorten(own_words(turn.agent.content), MAX_AGENT_CHARS) if turn.agent else "",
    }
    return {speaker: redact(text) for speaker, text in shown.items() if text}


def _needs_context(turn: Turn) -> bool:
    """Sent only when the user answers or points to it: a small model takes its notes from whatever it is shown."""
    return turn.user is not None and ("?" in turn.earlier_agent[-300:] or leans_back(turn.user.content[:120]))


def _is_bare_acknowledgement(turn: Turn) -> bool:
    """A "yes" to a question is an answer, and a long reply to "go ahead" may have found something out."""
    said = set(terms(own_words(turn.user.content))) - ACKNOWLEDGEMENTS if turn.user else set()
    is_answer = turn.user is not None and turn.earlier_agent.endswith(("?", "？"))
    return not (said or is_answer or (turn.agent and len(turn.agent.content) > 200))


def _is_plain_junk(note: Note) -> bool:
    if note.source.role != USER:
        return note.category != "lessons"
    return len(terms(note.quote)) > 1 and all(
        kind_of(part).lasting < _PLAIN_JUNK for part in split_sentences(note.quote)
    )


def _gated(worded: list[Note], picked: list[Note]) -> list[Note]:
    """The offline engine says which sentences hold a fact. A weak model's wording is taken if it changes nothing."""
    notes = []
    for pick in picked:
        rewordings = [note for note in worded if note.source == pick.source and note.quote in pick.quote]
        text, tags = " ".join(note.text for note in rewordings), [tag for note in rewordings for tag in note.tags]
        said, worded_terms = set(terms(pick.text)), set(terms(text))
        # One added word is enough to turn "never push" into "never push to main".
        adds_nothing = worded_terms <= set(terms(f"{pick.source.content} user"))
        is_whole = adds_nothing and says_nothing_new(text, pick.text) and len(said & worded_terms) >= 0.8 * len(said)
        notes.append(replace(pick, text=text if is_whole else pick.text, tags=tuple(dict.fromkeys(tags))[:6]))
    return notes
