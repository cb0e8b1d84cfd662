"""Finding a maker's newest light model among those that a client lists, so that none is named here and retires."""

import re
from collections.abc import Iterable

# Only makers: behind a gateway, a light model may be another company's.
LIGHT_MODELS = {
    "anthropic": r"claude-haiku-(\d+)(?:-(\d))?",
    "google": r"gemini-(\d+)(?:\.(\d+))?-flash-lite",
    "openai": r"gpt-(\d+)(?:\.(\d+))?-luna",
}


def light_model(provider: str, listed: Iterable[str]) -> str:
    """Empty where none is known."""
    matches = [match for name in listed if (match := re.fullmatch(LIGHT_MODELS.get(provider, "(?!)"), name))]
    return max(matches, key=lambda match: (int(match[1]), int(match[2] or 0)))[0] if matches else ""
