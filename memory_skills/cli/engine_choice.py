"""Offering the engines that this machine has, with what each costs and where it sends the text."""

import os
import shutil
import subprocess
from typing import NamedTuple

import click

from memory_skills.cli.output import say
from memory_skills.store.settings import Settings


class Offer(NamedTuple):
    model: str
    cost: str
    destination: str


_OFFLINE = Offer("offline", "free; keeps your own sentences, and misses more than a model", "stays on this machine")
_CLAUDE = Offer("claude-cli", "about one Haiku call a turn, on your Claude plan or key", "goes to Anthropic")
_PER_TOKEN = "about one call of 1,000 tokens a turn, billed to"
_HOSTED = {
    "ANTHROPIC_API_KEY": Offer("anthropic/claude-haiku-4-5", f"{_PER_TOKEN} ANTHROPIC_API_KEY", "goes to Anthropic"),
    "OPENAI_API_KEY": Offer("openai/gpt-5-mini", f"{_PER_TOKEN} OPENAI_API_KEY", "goes to OpenAI"),
    "GEMINI_API_KEY": Offer("gemini/gemini-2.5-flash", f"{_PER_TOKEN} GEMINI_API_KEY", "goes to Google"),
}


def ask_for_engine() -> str:
    offers = [_CLAUDE] if shutil.which("claude") else []
    offers += [offer for variable, offer in _HOSTED.items() if os.environ.get(variable)] + _ollama() + [_OFFLINE]
    if len(offers) == 1:
        return _OFFLINE.model
    say("Which engine should take the notes? A light model does it better than the offline engine.\n", "bold")
    for number, offer in enumerate(offers, 1):
        say(f"  {number}. {offer.model}{' (recommended)' if number == 1 and offer != _OFFLINE else ''}")
        say(f"     Cost: {offer.cost}.\n     Your redacted text {offer.destination}.", "dim")
    say("\nAny other litellm model: memskills init --model NAME", "dim")
    choice: int = click.prompt("Engine", type=click.IntRange(1, len(offers)), default=1)
    return offers[choice - 1].model


def describe_engine(settings: Settings) -> str:
    if settings.model == "offline":
        other = "claude-cli" if shutil.which("claude") else "NAME"
        return (
            f"Engine: offline; no text leaves this machine. A model takes better notes: memskills init --model {other}"
        )
    if settings.model == "claude-cli" and not shutil.which("claude"):
        return "Engine: claude-cli, but claude is not on PATH. Turns wait until it is, or until you choose another."
    destination = settings.api_base or ("Anthropic" if settings.model == "claude-cli" else "its provider")
    return (
        f"Engine: {settings.model}; redacted turns go to {destination}, "
        f"in at most {settings.daily_calls:g} calls a day."
    )


def _ollama() -> list[Offer]:
    try:
        listing = subprocess.run(["ollama", "list"], capture_output=True, text=True, timeout=3, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    names = [line.split()[0] for line in listing.splitlines()[1:] if line.strip()]
    local = [name for name in names if "embed" not in name and "cloud" not in name]
    return [Offer(f"ollama_chat/{name}", "free; runs on your hardware", "stays on this machine") for name in local[:3]]
