"""Holding a model's proposals against what was really said."""

import json
import re

import json_repair

from memory_skills.capture.messages import Message
from memory_skills.errors import EngineError
from memory_skills.learn.interface import Note, Turn
from memory_skills.learn.offline.clauses import tidy
from memory_skills.learn.offline.kinds import kind_of
from memory_skills.learn.offline.relations import statement
from memory_skills.store.files import Json
from memory_skills.store.layout import CATEGORIES
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact
from memory_skills.text.sentences import own_words, split_sentences
from memory_skills.text.words import terms


def parse_reply(text: str, key: str) -> Json:
    """The JSON object with this key, even inside a code fence or between chatty sentences."""
    text = text.rpartition("</think>")[2]
    for opening in list(re.finditer(r"\{", text))[:20]:
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except ValueError:
            continue
        if key in value:
            return dict(value)
    # Repair mends quotes and commas. It would also complete a reply that was cut off, which must fail instead.
    if text.count("{") == text.count("}") and text.count("[") == text.count("]"):
        value = json_repair.loads(text[text.find("{") : text.rfind("}") + 1])
        if isinstance(value, dict) and key in value:
            return value
    raise EngineError(
        f"The model's reply is not the JSON that was asked for: {shorten(one_line(text), 120) or '(empty)'}"
    )


def checked_note(proposal: object, turns: list[Turn]) -> Note | None:
    """The note, if its quote is in a turn. Where its wording has invented something, the quote is kept instead."""
    if not isinstance(proposal, dict) or not all(isinstance(proposal.get(key), str) for key in ("quote", "fact")):
        raise EngineError(f"The model's note lacks a quote or a fact: {shorten(one_line(str(proposal)), 120)}")
    text, category = one_line(proposal["fact"]), str(proposal.get("category")).lower()
    found = _source(proposal["quote"], turns)
    if found is None or not text:
        return None
    turn, message, quote = found
    category = category if category in CATEGORIES else kind_of(quote).category
    if message is turn.agent and category in ("identity", "preferences"):
        return None  # the agent's guess about the user
    if not _is_grounded(text, quote, message, turn):
        text = tidy(quote)
    words = proposal.get("keywords")
    tags = (
        [one_line(redact(word)).lower() for word in words if isinstance(word, str)] if isinstance(words, list) else []
    )
    own = set(terms(text))
    return Note(
        text,
        category,
        quote,
        message,
        tuple(dict.fromkeys(t for t in tags if len(t) <= 30 and set(terms(t)) - own))[:6],
    )


def _source(quote: str, turns: list[Turn]) -> tuple[Turn, Message, str] | None:
    """The sentences that the quote comes from. The user's are tried first, since agents repeat what they hear."""
    wanted = set(terms(quote))
    messages = [(turn, turn.user) for turn in turns] + [(turn, turn.agent) for turn in turns]
    for needed in (1, 0.8):
        for turn, message in messages:
            sentences = split_sentences(own_words(message.content)) if message and wanted else []
            for length in (1, 2, 3):
                for start in range(len(sentences) - length + 1):
                    passage = " ".join(sentences[start : start + length])
                    if message and len(wanted & set(terms(passage))) >= needed * len(wanted):
                        return turn, message, passage
    return None


def _is_grounded(text: str, quote: str, message: Message, turn: Turn) -> bool:
    """Names and numbers come from the source, and the note is about its quote."""
    note = statement(re.sub(r"\d{4}-\d\d-\d\d", "", text))
    spoken = own_words(message.content)
    known = set(terms(f"{spoken} {own_words(turn.earlier_user)} {own_words(turn.earlier_agent)} {message.name} user"))
    dates_are_quoted = all(day in spoken for day in re.findall(r"\d{4}-\d\d-\d\d", text))
    rests_on_quote = set(note.terms) & set(terms(quote)) and len(set(note.terms) & known) >= 0.5 * len(note.terms)
    return bool(note.numbers | note.names <= known and dates_are_quoted and rests_on_quote)
