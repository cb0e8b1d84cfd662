"""What several hosts have in common."""

import os
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hosts import BOUNDARY, COMMAND_FAILED, COMMAND_WORKED, PROMPT, REPLY, START, Event, Transcript
from memory_skills.lean import Any
from memory_skills.store.files import Json, read_rows, signature
from memory_skills.store.journal import parse_time
from memory_skills.text.cleaning import text_of

# Their arguments are a setting, a name, or text for a later prompt, and tell the agent nothing.
_HOUSEKEEPING = frozenset(
    """add-dir advisor agents branch cd clear color compact config context copy cost doctor effort exit export fast
    feedback bug help hooks ide login logout loop mcp memory model output-style permissions plugin rename resume rewind
    sandbox schedule status statusline tasks theme usage""".split()
)
# What follows a path that is the subject of a statement: "/healthz must…", "/tmp and /var are…", "/v1 only serves…".
_PREDICATE = (
    r"(?:(?:and|or) /\S+ |(?:endpoint|route|path|page|folder|directory) )?"
    r"(?:(?:always|never|only|now|still|also|no longer) \w+[^s\W]s"
    r"|(?:must|should|shall|can|could|will|would|may|is|are|was|were|has|have|does)(?:n['\u2019]t|not|['\u2019]t)?"
    r"|won['\u2019]t|needs|requires|returns|responds|redirects|serves|accepts|expects|holds|contains|uses|stays|lives"
    r"|belongs|takes|gets|goes)\b(?![^.!\n]{0,300}\?)"
)


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def at(value: object, *keys: str) -> Json:
    """The object under these keys. Empty where a payload or a transcript has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def time_of(value: object) -> str:
    try:
        return parse_time(value)
    except MemskillsError:
        return ""


def model_name(provider: object, model: object) -> str:
    """Empty without the provider, which is what says who has seen the text."""
    return f"{text_of(provider)}/{text_of(model)}"[:200] if text_of(provider) else ""


def outcome(event: Event, command: object, output: object, exit_code: object) -> Event:
    """Without an exit code, the command was refused or is still running, and teaches nothing."""
    text = text_of(command) if isinstance(exit_code, int) else ""
    return event._replace(kind=COMMAND_FAILED if exit_code else COMMAND_WORKED, text=text, output=text_of(output))


def command_hook_event(payload: Json, *marks: str) -> Event:
    """The fields that Claude Code, Codex, Copilot CLI and Gemini CLI share."""
    mark = " ".join(str(payload.get(key, "")) for key in marks)
    return Event(
        BOUNDARY,
        str(payload.get("session_id") or "default"),
        text_of(payload.get("cwd")),
        mark=mark + str(payload.get("source", "")),
        is_fork=payload.get("source") == "fork",
    )


def command_hook_reply(payload: Json, context: str, notice: str) -> Json:
    output = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
    return ({"hookSpecificOutput": output} if context else {}) | ({"systemMessage": notice} if notice else {})


def command_hook_samples(events: Iterable[str], folder: Path, prompt: str) -> dict[str, Json]:
    return {
        event: {"hook_event_name": event, "session_id": "doctor", "cwd": str(folder), "prompt": prompt}
        for event in events
    }


def shim_event(payload: Json) -> Event | None:
    """What `templates/shims` send."""
    kind, text = payload.get("event"), text_of(payload.get("text"))
    session, folder = str(payload.get("session") or "default"), text_of(payload.get("folder"))
    event = Event(str(kind), session, folder, text, mark=str(payload.get("mark", "")), is_headless=True)
    event = event._replace(model=model_name(payload.get("provider"), payload.get("model")))
    if kind == "command":
        return outcome(event, text, payload.get("output"), payload.get("exit"))
    return event if kind in (START, PROMPT, REPLY, BOUNDARY) else None


def shim_reply(payload: Json, context: str, notice: str) -> Json:
    return {name: text for name, text in {"context": context, "notice": notice}.items() if text}


def shim_samples(folder: Path, prompt: str) -> dict[str, Json]:
    common = {"session": "doctor", "folder": str(folder), "text": prompt}
    return {kind: {"event": kind, **common} for kind in (START, PROMPT, REPLY, BOUNDARY)}


def is_within(folder: object, projects: list[Path]) -> bool:
    """A repository of its own further down is another project."""
    if not isinstance(folder, str) or not os.path.isabs(folder):
        return False
    real = Path(os.path.realpath(folder))
    return next((p for p in (real, *real.parents) if p in projects or (p / ".git").exists()), None) in projects


def opening_rows(path: Path, count: int) -> list[Json]:
    return [row for row, _ in islice(read_rows(path), count)]


def transcript_file(path: Path) -> Transcript:
    return Transcript(str(path), signature(path), path.read_bytes, changed_at(path))


def changed_at(*paths: Path) -> float:
    """The latest change to those that exist."""
    return max((path.stat().st_mtime for path in paths if path.exists()), default=0)


def select(database: Path, query: str, *values: object) -> list[tuple[Any, ...]]:
    """From a host's own database, which is opened for reading only."""
    if not database.is_file():
        return []
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise MemskillsError(f"Cannot read {database}: {error}. Export the session, and ingest that.") from None


def slug(folder: Path) -> str:
    return "".join(char if char.isascii() and char.isalnum() else "-" for char in str(folder))


def without_command(prompt: str) -> str:
    """A command's arguments without its name, or all of a sentence about a path."""
    opening = re.match(r"\s*/([\w:-]{1,100})(?:\s+|$)", prompt)
    if not opening:
        return prompt
    name, rest = opening[1], prompt[opening.end() :]
    if name != "plan" and re.match(_PREDICATE, rest):
        return f"/{name} {rest}"
    # Text in this tag is not recorded, but its secrets are still known in the reply.
    return f"<command-args>{rest}</command-args>" if name in _HOUSEKEEPING else rest
