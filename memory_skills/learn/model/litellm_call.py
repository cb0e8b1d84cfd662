"""One call to any model that litellm knows."""

import os
from typing import Any

from memory_skills.errors import EngineError
from memory_skills.learn.model.call import Reply
from memory_skills.store.files import Json
from memory_skills.store.settings import Settings
from memory_skills.text.plain import one_line, shorten

# Without these, importing litellm fetches a price list and loads whatever .env file is near.
QUIET_IMPORT = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "True",
}
_MAX_REPLY_TOKENS = 3000


def ask_litellm(settings: Settings, instructions: str, data: str, schema: Json) -> Reply:
    os.environ.update(QUIET_IMPORT)
    import litellm
    import openai

    litellm.suppress_debug_info = True
    request = _request(settings, instructions, data)
    shape = {
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": True}}
    }
    try:
        try:
            response = litellm.completion(**request, **shape)
        except litellm.BadRequestError:
            # Not every server takes a schema, and the prompt describes the shape too.
            response = litellm.completion(**request)
    except (openai.OpenAIError, ValueError) as error:
        raise EngineError(f"{settings.model} did not answer: {shorten(one_line(str(error)), 300)}") from None
    if not response.choices or response.choices[0].finish_reason == "length":
        raise EngineError(f"The reply of {settings.model} was cut short.")
    usage = getattr(response, "usage", None)
    return Reply(response.choices[0].message.content or "", usage.total_tokens if usage else 0)


def _request(settings: Settings, instructions: str, data: str) -> dict[str, Any]:
    request = {
        "model": settings.model,
        "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": data}],
        "temperature": 0,
        "max_tokens": _MAX_REPLY_TOKENS,
        "timeout": settings.timeout,
        "max_retries": 0,
        "drop_params": True,
    }
    if settings.api_base:
        request["api_base"] = settings.api_base
        if settings.model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY"):
            request["api_key"] = "none"  # local servers need none, but the client insists
    return request
