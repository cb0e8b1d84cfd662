"""What it would take an engine to read some messages."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass

from memory_skills.bundled import render
from memory_skills.capture.messages import USER, Message
from memory_skills.learn.model.engine import MAX_AGENT_CHARS, MAX_USER_CHARS, TURNS_PER_CALL
from memory_skills.learn.model.litellm_call import QUIET_IMPORT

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
    return Cost(
        batches + notes, read + written, _price("claude-haiku-4-5" if model == "claude-cli" else model, read, written)
    )


def _price(model: str, read: int, written: int) -> float | None:
    os.environ.update(QUIET_IMPORT)
    import litellm

    prices = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2], {})
    if "input_cost_per_token" not in prices:
        return None
    return float(read * prices["input_cost_per_token"] + written * prices.get("output_cost_per_token", 0))
