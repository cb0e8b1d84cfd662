"""The engine that asks a language model."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from memory_skills.bundled import render, template_path
from memory_skills.capture.pause import is_paused
from memory_skills.errors import EngineError
from memory_skills.lean import replace
from memory_skills.learn.engine import Learned, Turn
from memory_skills.learn.known import Known, repeats
from memory_skills.learn.model import usage
from memory_skills.learn.model.procedure import Drafting
from memory_skills.learn.model.reconcile import ReviewTable, SessionTable
from memory_skills.learn.model.replies import (
    Call,
    Notes,
    Procedures,
    Read,
    Reconciled,
    Request,
    Summaries,
    Verdicts,
    read_reply,
    schema_of,
)
from memory_skills.learn.model.summarize import Noting, both_ends
from memory_skills.learn.notes import Draft
from memory_skills.learn.offline.engine import OfflineEngine
from memory_skills.learn.offline.reconcile import operations_for
from memory_skills.learn.offline.requests import plainly_asks_to_remember
from memory_skills.learn.operations import Operation, Propose
from memory_skills.learn.procedures.episodes import Episode
from memory_skills.recall.index import SENTENCE_BITS, Excerpt
from memory_skills.recall.recaps import Recap
from memory_skills.store.facts import ACTIVE, FORGOTTEN, Fact, Note
from memory_skills.store.files import Json
from memory_skills.store.journal import AGENT, USER, Message
from memory_skills.store.layout import Layout
from memory_skills.store.reports import last_failure
from memory_skills.store.settings import is_disabled
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import is_standing, own_words
from memory_skills.text.words import ACKNOWLEDGEMENTS, terms

TURNS_PER_CALL = 6
_NOTES_PER_CALL = 40
_MAX_PROCEDURES = 2
_ALL_FACTS, _CLOSEST_FACTS = 200, 60
_SHORT_REPLY_CHARS = 120
_RECAP_MESSAGES, _TALK_CHARS, _RECAP_CHARS = 4, 320, 160

_WITH_A_FACT = "4"
_FORGIVEN = 1


class ModelEngine:
    def __init__(self, name: str, layout: Layout, call: Call) -> None:
        self.name = name
        self._layout, self._call, self._offline = layout, call, OfflineEngine()
        # After a failure the request is made smaller, in case its size was the cause.
        self.batch_size = 1 if name in last_failure(layout, "learning").get("engines", []) else TURNS_PER_CALL

    def summarize(self, turns: list[Turn], known: Known) -> list[Draft]:
        telling = [turn for turn in turns if not _is_bare_acknowledgement(turn)]
        if telling and self._is_weak():
            notes = self._with_keywords(self._offline.summarize(turns, known), turns)
        else:
            notes = _with_requests(self._noted(telling, known), turns, known) if telling else []
        usage.count_turns(self._layout, self.name, sum(turn.user is not None for turn in turns))
        return notes

    def reconcile(self, session: str, notes: list[Note], known: Known) -> Iterator[Operation]:
        said = known.index.said_in(session)
        talk = _talk(said)
        if self.name in usage.weak_models(self._layout) or not (notes or len(talk) >= _RECAP_MESSAGES):
            yield from self._offline.reconcile(session, notes, known)
            return
        left_by_offline = [note for note in notes if _is_for_offline(note)]
        # What was forgotten after it was said is not sent again.
        notes = [note for note in notes if note not in left_by_offline and not _was_forgotten(note, known)]
        for start in range(0, len(notes) or 1, _NOTES_PER_CALL):
            some = notes[start : start + _NOTES_PER_CALL]
            table = SessionTable(some, self._beside(some, known), known, self.name)
            data = {"facts": table.shown_facts(), "notes": table.shown_notes(), "talk": talk}
            yield from table.operations(reply := self._ask("reconcile", data, Reconciled))
        yield from operations_for(left_by_offline, known)
        lines = {label: redact(shorten(one_line(text), _RECAP_CHARS)) for label, text in reply.recap}
        time = said[-1].time if said else ""
        parts = [[label, AGENT, time, text] for label, text in lines.items() if text and not is_standing(text)]
        yield Recap(session, "", time, parts if said else [])

    def procedures(self, episode: Episode, known: Known) -> list[Propose]:
        if self._is_weak():
            return []
        drafting = Drafting(episode, known)
        reply = self._reply("procedure", drafting.data, Procedures, _MAX_PROCEDURES)
        try:
            return drafting.proposals_in(read_reply(reply, Procedures))
        except EngineError:
            return []  # a model that cannot draft must not hold up the session's facts

    def review(self, learned: list[Learned], changeable: set[str], known: Known) -> Iterator[Operation]:
        if self._is_weak():
            yield from self._offline.review(learned, changeable, known)
            return
        for start in range(0, len(learned), _NOTES_PER_CALL):
            some = [each for each in learned[start : start + _NOTES_PER_CALL] if each.fact.id not in known.changed]
            facts = [each.fact for each in some]
            shown = {f"n{number}": _shown_with_source(each) for number, each in enumerate(some, 1)}
            # Those still to be judged may be junk themselves.
            waiting = {each.fact.id for each in learned[start:]}
            others = [fact for fact in _closest(facts, known) if fact.id not in waiting]
            table = ReviewTable(facts, others, known, self.name, context=" ".join(map(str, shown.values())))
            if some:
                reply = self._ask("review", {"facts": table.shown_facts(), "notes": shown}, Verdicts)
                just_written = {fact.id for fact in others if not known.index.with_id(fact.id)}
                yield from table.operations(reply, changeable | just_written)

    def describe(self, files: dict[str, list[str]]) -> dict[str, str]:
        if self._is_weak():
            return {}
        reply = self._ask("describe", files, Summaries)
        return {each.file: redact(one_line(each.summary)) for each in reply.summaries if not is_standing(each.summary)}

    def _is_weak(self) -> bool:
        if usage.is_trial_due(self._layout, self.name):
            notes = self._noted(_trial_turns(), None)
            usage.record_trial(self._layout, self.name, has_failed=_fails_trial(notes))
        return self.name in usage.weak_models(self._layout)

    def _with_keywords(self, picks: list[Draft], turns: list[Turn]) -> list[Draft]:
        """All that a weak model is trusted with: it is shown what the offline engine kept, and adds keywords."""
        sure = [pick for pick in picks if not (pick.is_tentative or pick.is_retraction)]
        notes = self._noted([Turn(pick.source._replace(content=pick.text)) for pick in sure], None) if sure else []
        tags = {note.source.content: note.tags for note in notes}
        return [replace(pick, tags=tags.get(pick.text, ())) for pick in picks]

    def _noted(self, turns: list[Turn], known: Known | None) -> list[Draft]:
        noting = Noting(turns, known, self.name)
        # Left without a bound, a small model writes notes until its tokens run out.
        most = sum(3 + len(terms(own_words(turn.user.content)) if turn.user else []) // 8 for turn in turns)
        return noting.notes_in(self._ask("summarize", noting.data, Notes, most))

    def _beside(self, notes: list[Note], known: Known) -> list[Fact]:
        """Every fact while they fit the call and the day's budget, and the closest ones after that."""
        limit = _CLOSEST_FACTS if usage.is_over_budget(self._layout) else _ALL_FACTS
        facts = known.active(limit + 1) if notes else []
        return sorted(facts if len(facts) <= limit else _closest(notes, known), key=lambda fact: fact.moment)

    def _ask(self, task: str, data: Json, shape: type[Read], most: int = 2 * _NOTES_PER_CALL) -> Read:
        return read_reply(self._reply(task, data, shape, most), shape)

    def _reply(self, task: str, data: Json, shape: type[Read], most: int) -> str:
        if is_disabled():
            raise EngineError("MEMSKILLS_DISABLE is set, so no model is called. Unset it.")
        if is_paused(self._layout):
            raise EngineError("memskills is paused, so no model is called. Run `memskills resume`.")
        schema = schema_of(shape)
        for field in (field for field in schema["properties"].values() if field["type"] == "array"):
            field["maxItems"] = most
        usage.count_usage(self._layout, calls=1)
        # As JSON, nothing that was said can pass for another speaker or for our instructions.
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        reply = self._call(Request(render(f"prompts/{task}.md"), text, schema))
        usage.count_usage(self._layout, tokens=reply.tokens, dollars=reply.dollars or 0)
        return reply.text


def _with_requests(notes: list[Draft], turns: list[Turn], known: Known) -> list[Draft]:
    """What the user asks to have remembered is kept, even if the model passed over it."""
    for turn in (turn for turn in turns if turn.user and plainly_asks_to_remember(turn.user.content)):
        messages = (turn.user, turn.agent, turn.earlier_agent)
        if any(note.source in messages for note in notes):
            notes = [replace(note, is_asked=note.is_asked or note.source == turn.user) for note in notes]
        else:
            notes = notes + [note for note in OfflineEngine().summarize([turn], known) if note.is_asked]
    return notes


def _is_bare_acknowledgement(turn: Turn) -> bool:
    """A "yes" to a proposal is a decision, and a reply to "go ahead" may have found something out."""
    said = set(terms(own_words(turn.user.content))) - ACKNOWLEDGEMENTS if turn.user else set()
    replies = [message.content for message in (turn.earlier_agent if turn.user else None, turn.agent) if message]
    return not said and not any(len(reply) > _SHORT_REPLY_CHARS or set(reply) & set("?？") for reply in replies)


def _is_for_offline(note: Note) -> bool:
    """A doubt, an objection or a request to forget, noted before a model took over."""
    return not note.worded and (note.is_tentative or note.is_retraction or bool(note.about))


def _was_forgotten(note: Note, known: Known) -> bool:
    return any(fact.status == FORGOTTEN and repeats(note, fact) for fact in known.related(note.text))


def _closest(notes: Sequence[Fact], known: Known) -> list[Fact]:
    """What they are known to replace, then each one's best match, each one's second best, and so on."""
    ranked = [
        known.closest(" ".join([note.text, *note.tags]), count=_CLOSEST_FACTS // len(notes) + 4) for note in notes
    ]
    by_rank = sorted((rank, place) for place, some in enumerate(ranked) for rank in range(len(some)))
    facts = [known.get(old) for note in notes for old in note.replaces] + [ranked[p][rank] for rank, p in by_rank]
    return [fact for fact in dict.fromkeys(facts) if fact and fact.status == ACTIVE][:_CLOSEST_FACTS]


def _talk(said: list[Excerpt]) -> list[Json]:
    """The user's first two messages, and the session's last four."""
    messages = [list(some) for _, some in groupby(said, lambda excerpt: excerpt.doc >> SENTENCE_BITS)]
    opening = [some for some in messages[:-_RECAP_MESSAGES] if some[0].role == USER][:2]
    return [
        {"user" if some[0].role == USER else "agent": both_ends(" ".join(each.text for each in some), _TALK_CHARS)}
        for some in opening + messages[-_RECAP_MESSAGES:]
    ]


def _shown_with_source(learned: Learned) -> Json:
    fact = learned.fact
    message = learned.turn.user if fact.origin == "user" else learned.turn.agent
    said = own_words(message.content) if message else learned.quote
    start = max(said.find(learned.quote[:40]) - _TALK_CHARS // 2, 0)
    around = said[start : start + _TALK_CHARS + len(learned.quote)]
    return {"note": fact.text, "by": fact.origin} | ({"said": around} if len(around) > len(fact.text) + 5 else {})


def _trial_turns() -> list[Turn]:
    """A weak model shows in what it notes of these made-up turns, of which only one holds a fact."""
    rows = json.loads(template_path("prompts/trial.json").read_bytes())
    return [
        Turn(Message(str(place), "", USER, row["user"]), Message(str(place), "", AGENT, row["agent"]))
        for place, row in enumerate(rows)
    ]


def _fails_trial(notes: list[Draft]) -> bool:
    return len({note.source.session for note in notes} - {_WITH_A_FACT}) > _FORGIVEN
