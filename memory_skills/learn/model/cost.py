"""What it would take an engine to read some messages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from memory_skills.bundled import render
from memory_skills.capture.messages import USER, Message
from memory_skills.learn.model.engine import MAX_AGENT_CHARS, MAX_USER_CHARS, TURNS_PER_CALL
from memory_skills.learn.model.litellm_call import price

_CHARS_PER_TOKEN = 4
_NOTES_PER_TURN, _NOTE_TOKENS, _CLASSIFY_TOKENS = 0.3, 70, 500


@dataclass(frozen=True)
class Cost:
    calls: int
    tokens: int
    dollars: float | None  # None where no price is known


def estimate(messages: Sequence[Message], model: str) -> Cost:
    turns = sum(message.role == USER for message in messages)
    batches, notes = math.ceil(turns / TURNS_PER_CALL), round(turns * _NOTES_PER_TURN)
    chars = sum(min(len(m.content), MAX_USER_CHARS if m.role == USER else MAX_AGENT_CHARS) for m in messages)
    read = (chars + batches * len(render("prompts/summarize.md"))) // _CHARS_PER_TOKEN + notes * _CLASSIFY_TOKENS
    written = notes * _NOTE_TOKENS
    return Cost(batches + notes, read + written, price(model, read, written))
