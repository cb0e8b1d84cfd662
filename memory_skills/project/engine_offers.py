"""The engines that this machine has, with what each costs and where it sends the text."""

import os
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from memory_skills.hosts import LOGINS, host_named
from memory_skills.learn.model.litellm_call import HAIKU, estimate
from memory_skills.learn.model.logins import has_login, installed_logins
from memory_skills.store.journal import Message
from memory_skills.store.settings import Settings
from memory_skills.text.plain import plural


class Offer(NamedTuple):
    model: str
    cost: str
    destination: str


_OFFLINE = Offer("offline", "free; keeps only plain statements, and misses more than a model", "stays on this machine")
_TOKENS = "at most about 2,000 tokens a turn on a light model"
HOSTED = {
    variable: Offer(model, f"{_TOKENS}, billed to {variable}", f"goes to {company}")
    for variable, model, company in (
        ("ANTHROPIC_API_KEY", HAIKU, "Anthropic"),
        ("OPENAI_API_KEY", "openai/gpt-6-luna", "OpenAI"),
        ("GEMINI_API_KEY", "gemini/gemini-3.5-flash-lite", "Google"),
    )
}


def offered_engines() -> list[Offer]:
    """Best first. None where offline is all there is, for that is no choice of the user's."""
    offers = _auto() + [offer for variable, offer in HOSTED.items() if os.environ.get(variable)] + _ollama()
    return [*offers, _OFFLINE] if offers else []


def describe_engine(settings: Settings) -> str:
    limit = f"in at most {settings.daily_calls:g} calls a day"
    if settings.model == "offline":
        other = "auto" if installed_logins() else "NAME"
        return (
            f"Engine: offline; no text leaves this machine. A model takes better notes: memskills init --model {other}"
        )
    if settings.model == "auto" and (logins := installed_logins()):
        return (
            f"Engine: auto; redacted turns go only to the agent that they were said to ({_titles(logins)}), {limit}. "
            "Sessions of other agents are learned offline."
        )
    if settings.model == "auto":
        return f"Engine: auto, but it needs {_titles(LOGINS)} on PATH. Until then, sessions are learned offline."
    if settings.model == "claude-cli" and not has_login("claude", ""):
        return "Engine: claude-cli, but claude is not on PATH. Turns wait until it is, or until you choose another."
    destination = "Anthropic" if settings.model == "claude-cli" else settings.api_base or "its provider"
    return f"Engine: {settings.model}; redacted turns go to {destination}, {limit}."


def describe_cost(messages: list[Message], settings: Settings) -> str:
    if settings.model == "offline":
        return "The offline engine reads them at no cost, on this machine."
    cost = estimate(messages, settings.model)
    price = (
        "at a price that is not known here"
        if cost.dollars is None
        else f"about ${max(cost.dollars, 0.01):.2f} at list prices"
    )
    is_capped = cost.calls > settings.daily_calls
    cap = f" Past {settings.daily_calls:g} calls a day, the offline engine takes over." if is_capped else ""
    size = f"{plural(cost.calls, 'call')} and {cost.tokens:,} tokens"
    return f"With {settings.model} that would cost roughly {size}, {price}.{cap}"


def _auto() -> list[Offer]:
    if not (logins := installed_logins()):
        return []
    cost = f"{_TOKENS}, counted against your plan with {_titles(logins)}, or billed to its key if one is set"
    destination = "goes only to the agent that it was said to; sessions of other agents are learned offline"
    return [Offer("auto", cost, destination)]


def _titles(hosts: Sequence[str]) -> str:
    return " or ".join(host_named(host).TITLE for host in hosts)


def _ollama() -> list[Offer]:
    try:
        listing = subprocess.run(["ollama", "list"], capture_output=True, text=True, timeout=3, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    names = [line.split()[0] for line in listing.splitlines()[1:] if line.strip()]
    local = [name for name in names if "embed" not in name and "cloud" not in name]
    return [Offer(f"ollama_chat/{name}", "free; runs on your hardware", "stays on this machine") for name in local[:3]]
