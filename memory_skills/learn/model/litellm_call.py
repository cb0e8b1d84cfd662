"""One call to any model that litellm knows, and what it costs."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memory_skills.bundled import render
from memory_skills.errors import EngineError
from memory_skills.learn.model.engine import TURNS_PER_CALL
from memory_skills.learn.model.replies import Reply, Request
from memory_skills.learn.model.summarize import MAX_AGENT_CHARS, MAX_USER_CHARS
from memory_skills.store.files import Json
from memory_skills.store.journal import USER, Message
from memory_skills.store.settings import Settings
from memory_skills.text.plain import one_line, shorten

HAIKU = "anthropic/claude-haiku-5-5"
# Without these, importing litellm fetches a price list and loads whatever .env file is near.
_QUIET_IMPORT = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "True",
}
_REPLY_TOKENS = 4096
_WITH_THINKING = 3 * _REPLY_TOKENS  # thinking counts against the same limit
_LEAST_CONTEXT = 16_384

_CHARS_PER_TOKEN = 4
_KNOWN_TOKENS_A_TURN, _WRITTEN_TOKENS_A_TURN, _TOKENS_AT_THE_END = 80, 80, 2500


def ask_litellm(settings: Settings, request: Request) -> Reply:
    thinks = bool(listing(settings.model).get("supports_reasoning")) or "gpt-oss" in settings.model
    responses = [_complete(settings, request, thinks)]
    if not thinks and _ran_out_thinking(responses[0]):  # a reasoning model that litellm does not list as one
        responses.append(_complete(settings, request, thinks=True))
    choices = responses[-1].choices
    if not choices or choices[0].finish_reason == "length":
        raise EngineError(f"The reply of {settings.model} was cut short. If that goes on, choose another model.")
    usages = [response.usage for response in responses if getattr(response, "usage", None)]
    read, written = sum(usage.prompt_tokens for usage in usages), sum(usage.completion_tokens for usage in usages)
    return Reply(choices[0].message.content or "", read + written, price(settings.model, read, written))


def price(model: str, read: int, written: int) -> float | None:
    """In dollars, at list price. None where none is known."""
    prices = listing(HAIKU if model in ("auto", "claude-cli") else model)
    if "input_cost_per_token" not in prices:
        return None
    return float(read * prices["input_cost_per_token"] + written * prices.get("output_cost_per_token", 0))


def listing(model: str) -> Json:
    """What litellm's table says of a model. Its own look-ups would ask a local Ollama."""
    table = _litellm().model_cost
    return dict(table.get(model) or table.get(model.partition("/")[2], {}))


def _litellm() -> Any:
    os.environ.update(_QUIET_IMPORT)
    import litellm

    litellm.suppress_debug_info = True
    return litellm


def _complete(settings: Settings, request: Request, thinks: bool) -> Any:
    litellm = _litellm()
    import openai

    options = _options(settings, request, thinks)
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema, "strict": True}}
    try:
        try:
            return litellm.completion(**options, response_format=shape)
        except litellm.BadRequestError:
            # Not every server takes a schema or an effort, and the instructions describe the shape too.
            return litellm.completion(**options | {"reasoning_effort": None})
    except (openai.OpenAIError, ValueError) as error:
        raise EngineError(f"{settings.model} did not answer: {shorten(one_line(str(error)), 300)}") from None


def _ran_out_thinking(response: Any) -> bool:
    return any(
        choice.finish_reason == "length"
        and (getattr(choice.message, "reasoning_content", "") or not choice.message.content)
        for choice in response.choices
    )


def _options(settings: Settings, request: Request, thinks: bool) -> Json:
    room = _WITH_THINKING if thinks else _REPLY_TOKENS
    options: Json = {
        "model": settings.model,
        "messages": [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.data}],
        "max_tokens": min(room, listing(settings.model).get("max_output_tokens") or room),
        "timeout": settings.timeout,
        "max_retries": 0,
        "drop_params": True,
    }
    # Many reasoning models refuse a temperature.
    options |= {"reasoning_effort": "low"} if thinks else {"temperature": 0}
    if settings.model.startswith(("ollama/", "ollama_chat/")):
        options["num_ctx"] = _context_size(request, room)
        # Most of its models have no low effort: they think at length, or not at all.
        options.setdefault("reasoning_effort", "none")
    if settings.api_base:
        options["api_base"] = settings.api_base
        if settings.model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY"):
            options["api_key"] = "none"  # local servers need none, but the client insists
    return options


def _context_size(request: Request, room: int) -> int:
    """Ollama cuts what does not fit, in silence, and loads the model anew for each new size: so sizes double."""
    needed = len(f"{request.instructions}{request.data}".encode("utf-8", "replace")) // 3 + room
    return max(_LEAST_CONTEXT, 1 << needed.bit_length())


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
