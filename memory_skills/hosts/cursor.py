"""Cursor, from its documentation: its hook events, its settings and its transcripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from memory_skills.hosts import BOUNDARY, PASSING, PROMPT, REPLY, START, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.hosts._common import without_command
from memory_skills.store.files import Json
from memory_skills.text.cleaning import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP = "Cursor", "cursor-agent", ".cursor", "", True
ADVICE = "Trust the workspace, and switch on the memskills MCP server: not every Cursor takes text with a prompt."

_EVENTS = {
    "sessionStart": "",
    "beforeSubmitPrompt": "",
    "postToolUse": "Read|Write|Shell",
    "afterAgentResponse": "",
    "preCompact": "",
    "sessionEnd": "",
}


def user_folder() -> Path:
    return Path.home() / FOLDER


def read_event(payload: Json) -> Event | None:
    roots = payload.get("workspace_roots")
    folder = text_of(roots[:1] if isinstance(roots, list) else payload.get("cwd"))
    session = str(payload.get("conversation_id") or payload.get("session_id") or "default")
    # On Windows a root may come as /c:/project.
    folder = folder[1:] if folder[:1] + folder[2:3] == "/:" else folder
    event = Event(BOUNDARY, session, folder, mark=str(payload.get("generation_id", "")), is_headless=True)
    match _name(payload):
        case "sessionstart":
            return event._replace(kind=START)
        case "beforesubmitprompt" | "userpromptsubmit":
            # Not every version passes this hook's text on, so none of it counts as sent.
            return event._replace(kind=PROMPT, text=without_command(text_of(payload.get("prompt"))), delivery=PASSING)
        case "afteragentresponse" | "stop":
            return event._replace(kind=REPLY, text=text_of(payload.get("text")))
        case "precompact" | "sessionend":
            return event
    return None


def _name(payload: Json) -> str:
    """Through Claude Code's settings, an event may come under that host's name for it."""
    return text_of(payload.get("hook_event_name")).lower()


def write_reply(payload: Json, context: str, notice: str) -> Json:
    reply: Json = {"continue": True} if _name(payload) == "beforesubmitprompt" else {}
    return reply | ({"additional_context": context} if context else {})


def hooks(place: "Place") -> "list[Part]":
    path = place.file(".cursor/hooks.json", user_folder() / "hooks.json")
    return [place.Hooks(path, "cursor", _EVENTS, is_flat=True)]


def mcp(place: "Place") -> "list[Part]":
    path, server = place.file(".cursor/mcp.json", user_folder() / "mcp.json"), ("--project", "${workspaceFolder}")
    return [place.Entry(path, ("mcpServers", "memskills"), place.mcp_server(*server))]


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    return common.command_hook_samples(_EVENTS, folder, prompt)


def loaded_files(project: Path) -> list[Path]:
    rules = sorted(project.glob(".cursor/rules/**/*.md*"))
    return [*rules, project / ".cursorrules", project / "AGENTS.md"]


def other_files(project: Path) -> list[Path]:
    return []


def transcript_folder() -> Path:
    return user_folder() / "projects"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    for project in projects:
        folder = transcript_folder() / re.sub("-+", "-", common.slug(project)).strip("-")
        yield from map(common.transcript_file, sorted(folder.glob("agent-transcripts/*/*.jsonl")))


def is_transcript(rows: list[Json]) -> bool:
    return any("role" in row and "content" not in row and common.at(row, "message") for row in rows)


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    """The rows name no session, so the file's name stands for it."""
    for row in rows:
        text = text_of(common.at(row, "message").get("content"))
        if row.get("role") == "user":
            typed = text.partition("<user_query>")[2].rpartition("</user_query>")[0]
            yield Event(PROMPT, "", text=without_command(typed), is_headless=True)
        elif row.get("role") == "assistant":
            yield Event(REPLY, "", text=text)
