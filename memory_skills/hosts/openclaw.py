"""OpenClaw: a plugin shim sends its events, its settings are the user's alone, and its sessions are in SQLite."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memory_skills.hosts import PASSING, PROMPT, REPLY, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.store.files import Json
from memory_skills.text.cleaning import text_of
from memory_skills.text.plain import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP = "OpenClaw", "openclaw", ".openclaw", "", False
ADVICE = "Restart a running gateway. The memory serves the agents whose workspace is this project."

_BESIDE_SHIM: dict[str, Json] = {
    "package.json": {
        "name": "memskills",
        "version": "1.0.0",
        "type": "module",
        "openclaw": {"extensions": ["./index.js"]},
    },
    "openclaw.plugin.json": {"id": "memskills", "activation": {"onStartup": True}, "configSchema": {"type": "object"}},
}
_MAX_EVENT_BYTES = 4 << 20
_CONTEXT_HEADER = r"[^\n]{0,200}(?:⟦openclaw:ctx⟧|\(untrusted[^)\n]{0,80}\):)\n"
_ADDED_LINES = (
    r"(?ms)^Context: ⟦openclaw:ctx⟧$.*"  # this one runs to the end
    rf"|^{_CONTEXT_HEADER}(?:```json\n.*?(?:^```$|\Z)|.*?(?:\n\n|\Z))"
    r"|^(?:\[message_id: |System: \[\d{4}-|Delivery: [^\n]{0,200}`message` tool)[^\n]*"
)
# "[Mon 2026-03-02 09:14 UTC]", "[Telegram Ann id:42 +5m Mon 2026-03-02 09:14:07 UTC]".
_ENVELOPE = r"\[[A-Za-z][^\]\n]{0,200} \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\] *"

write_reply, sample_events = common.shim_reply, common.shim_samples


def user_folder() -> Path:
    return common.folder_from("OPENCLAW_STATE_DIR", FOLDER)


def read_event(payload: Json) -> Event | None:
    event = common.shim_event(payload)
    # What is added to a prompt is not kept in the history.
    return event._replace(text=_typed(event.text), delivery=PASSING) if event and event.kind == PROMPT else event


def _typed(prompt: str) -> str:
    """Without what the gateway wraps around a message from a chat channel."""
    prompt = re.sub(_ADDED_LINES, "", prompt).strip()
    if not (envelope := re.match(_ENVELOPE, prompt)):
        return prompt
    # The sender is named in the envelope, and again before the words.
    sender, colon, words = (body := prompt[envelope.end() :]).partition(": ")
    return words if colon and (sender == "(self)" or f" {sender} " in envelope[0]) else body


def hooks(place: "Place") -> "list[Part]":
    folder, enabled = user_folder() / "memskills-plugin", {"enabled": True, "hooks": {"allowConversationAccess": True}}
    return [
        place.Shim(folder / "index.js", "openclaw", _BESIDE_SHIM),
        place.Entry(_settings(), ("plugins", "load", "paths"), str(folder), is_listed=True, is_json5=True),
        place.Entry(_settings(), ("plugins", "entries", "memskills"), enabled, is_json5=True),
    ]


def mcp(place: "Place") -> "list[Part]":
    # The gateway does not start a server in the workspace.
    server = place.mcp_server(*(["--project", str(place.project)] if place.project else []))
    name = f"memskills-{digest(str(place.project))[:6]}" if place.project else "memskills"
    return [place.Entry(_settings(), ("mcp", "servers", name), server, is_json5=True)]


def _settings() -> Path:
    return common.folder_from("OPENCLAW_CONFIG_PATH", str(user_folder() / "openclaw.json"))


def loaded_files(project: Path) -> list[Path]:
    return [project / name for name in ("AGENTS.md", "MEMORY.md", "USER.md")]


def other_files(project: Path) -> list[Path]:
    return sorted(project.glob("memory/????-??-??*.md"))


def transcript_folder() -> Path:
    return user_folder() / "agents"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    query = "SELECT session_id, min(seq), event_json, count(*) FROM transcript_events GROUP BY 1"
    for database in sorted(transcript_folder().glob("*/agent/openclaw-agent.sqlite")):
        changed = common.changed_at(database, Path(f"{database}-wal"))
        for session, _, header, count in common.select(database, query):
            if common.is_within(json.loads(header or "{}").get("cwd"), projects):
                yield Transcript(
                    f"OpenClaw session {session}", str(count), partial(_export, database, session), changed
                )


def _export(database: Path, session: str) -> bytes:
    import zstandard

    query = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
    rows = common.select(database, query, session)
    return b"\n".join(
        text.encode() if text else zstandard.decompress(packed, _MAX_EVENT_BYTES) for text, packed in rows
    )


def is_transcript(rows: list[Json]) -> bool:
    return any(row.get("type") == "session" and "id" in row for row in rows[:1])


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    commands: dict[str, object] = {}
    messages = [common.at(row, "message") for row in rows if row.get("type") == "message"]
    is_owners = True
    for message, model in zip(messages, _models(messages), strict=True):
        is_owners = _is_owners(message) if message.get("role") == "user" else is_owners
        if not is_owners:
            # The reply and the commands would repeat what the sender said.
            yield Event(PROMPT, str(rows[0]["id"]))
            continue
        text, time = text_of(message.get("content")), common.time_of(message.get("timestamp"))
        event = Event(REPLY, str(rows[0]["id"]), text=text, time=time, model=model)
        match message.get("role"):
            case "user":
                yield event._replace(kind=PROMPT, text=_typed(text), is_headless=True)
            case "assistant":
                calls = [call for call in common.objects(message.get("content")) if call.get("name") == "exec"]
                commands |= {str(call.get("id")): common.at(call, "arguments").get("command") for call in calls}
                yield event
            case "toolResult":
                command = commands.get(str(message.get("toolCallId")))
                yield common.outcome(event, command, text, common.at(message, "details").get("exitCode"))


def _models(messages: list[Json]) -> list[str]:
    """Only a reply names its model, and that model saw what came before it."""
    models = [""]
    for message in reversed(messages):
        models.append(common.model_name(message.get("provider"), message.get("model")) or models[-1])
    return models[:0:-1]


def _is_owners(message: Json) -> bool:
    """Others can write in a channel, and a timer or another session can send a prompt."""
    is_typed = common.at(message, "provenance").get("kind") in (None, "external_user")
    return is_typed and common.at(message, "__openclaw").get("senderIsOwner") is not False
