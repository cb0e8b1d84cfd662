"""What it would take a model to read some messages."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memory_skills.bundled import render
from memory_skills.learn.model.engine import TURNS_PER_CALL
from memory_skills.learn.model.litellm_call import price
from memory_skills.learn.model.shown import MAX_AGENT_CHARS, MAX_USER_CHARS
from memory_skills.store.journal import USER, Message

_CHARS_PER_TOKEN = 4
_KNOWN_TOKENS_A_TURN, _WRITTEN_TOKENS_A_TURN, _TOKENS_AT_THE_END = 80, 80, 2500


@dataclass(frozen=True)
class Cost:
    calls: int
    tokens: int
    dollars: float | None  # None where no price is known


def estimate(messages: Sequence[Message], model: str) -> Cost:
    turns = Counter(message.session for message in messages if message.role == USER)
    batches = sum(math.ceil(count / TURNS_PER_CALL) for count in turns.values())
    chars = sum(min(len(m.content), MAX_USER_CHARS if m.role == USER else MAX_AGENT_CHARS) for m in messages)
    read = (chars + batches * len(render("prompts/summarize.md"))) // _CHARS_PER_TOKEN
    read += turns.total() * _KNOWN_TOKENS_A_TURN + len(turns) * _TOKENS_AT_THE_END
    written = turns.total() * _WRITTEN_TOKENS_A_TURN
    return Cost(batches + len(turns), read + written, price(model, read, written))
