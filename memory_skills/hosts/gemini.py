"""Gemini CLI: its hook events, its settings and its chat logs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.hosts import DELEGATED, KEPT, PROMPT, REPLY, START, UNHEARD, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.store.files import Json, read_json
from memory_skills.text.cleaning import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP = "Gemini CLI", "gemini", ".gemini", "", False
ADVICE = "Start `gemini` in the project's top folder, and trust the folder when it asks."

_SHELL = "run_shell_command"
_EVENTS = {
    "SessionStart": "",
    "BeforeAgent": "",
    "AfterTool": f"{_SHELL}|read_file|replace|write_file|invoke_agent",
    "AfterAgent": "",
    "PreCompress": "manual",  # "auto" fires before every model call
    "SessionEnd": "",
}
_TIMEOUT_MILLISECONDS = 10_000

write_reply = common.command_hook_reply


def user_folder() -> Path:
    return common.folder_from("GEMINI_CLI_HOME", "") / FOLDER


def read_event(payload: Json) -> Event | None:
    event = common.command_hook_event(payload, "timestamp")._replace(is_headless=True)
    match payload.get("hook_event_name"):
        case "SessionStart":
            # After /clear or a resume, the terminal client drops what this hook says.
            return event._replace(kind=START, delivery=KEPT if payload.get("source") in ("startup", None) else UNHEARD)
        case "BeforeAgent":
            return event._replace(kind=PROMPT, text=_typed(payload.get("prompt")), compactions=_compactions(payload))
        case "AfterAgent":
            return event._replace(kind=REPLY, text=text_of(payload.get("prompt_response")))
        case "AfterTool" if payload.get("tool_name") == _SHELL:
            result = common.at(payload, "tool_response").get("llmContent")
            return _outcome(event, common.at(payload, "tool_input"), result)
        case "AfterTool" if payload.get("tool_name") == "invoke_agent":
            return event._replace(kind=DELEGATED)
        case "PreCompress" if payload.get("trigger") == "manual":
            return event._replace(delivery=UNHEARD)
        case "SessionEnd":
            return event
    return None


def _typed(content: object) -> str:
    text = text_of(content)
    if text.startswith(("<session_context>", "<state_snapshot>")):
        return ""
    # A file that the prompt names with @ is appended to it.
    return text.partition("\n--- Content from referenced files ---")[0]


def _compactions(payload: Json) -> int:
    """Each takes messages out of the log. An automatic one has no event of its own."""
    with suppress(OSError):
        return Path(text_of(payload.get("transcript_path"))).read_bytes().count(b'"removeIds":[')
    return 0


def _outcome(event: Event, arguments: Json, result: object) -> Event:
    """Only the text tells a failure."""
    text = text_of(result)
    failure = re.search(r"(?m)^Exit Code: (-?\d{1,9})$", text)
    output = re.sub(r"(?m)^(?:</?untrusted_context>|Output: |Exit Code: .*|Process Group PGID: .*)", "", text)
    has_run = "Output: " in text and "Command was cancelled" not in text
    return common.outcome(
        event, arguments.get("command"), output, int(failure[1]) if failure else 0 if has_run else None
    )


def hooks(place: "Place") -> "list[Part]":
    return [place.Hooks(_settings(place), "gemini", _EVENTS, _TIMEOUT_MILLISECONDS)]


def mcp(place: "Place") -> "list[Part]":
    return [place.Entry(_settings(place), ("mcpServers", "memskills"), place.mcp_server())]


def _settings(place: "Place") -> Path:
    return place.file(".gemini/settings.json", user_folder() / "settings.json")


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    return common.command_hook_samples(_EVENTS, folder, prompt)


def loaded_files(project: Path) -> list[Path]:
    own = [folder / "memory" / "MEMORY.md" for folder in _project_folders([project])]
    return [project / "GEMINI.md", user_folder() / "GEMINI.md", *own]


def other_files(project: Path) -> list[Path]:
    return [path for folder in _project_folders([project]) for path in sorted(folder.glob("memory/*.md"))]


def _project_folders(projects: list[Path]) -> list[Path]:
    names = common.at(read_json(user_folder() / "projects.json"), "projects")
    return [transcript_folder() / str(name) for folder, name in names.items() if common.is_within(folder, projects)]


def transcript_folder() -> Path:
    return user_folder() / "tmp"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    for folder in _project_folders(projects):
        yield from map(common.transcript_file, sorted(folder.glob("chats/session-*.json*")))


def is_transcript(rows: list[Json]) -> bool:
    return any("projectHash" in row for row in rows[:1])


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    if rows[0].get("kind") == "subagent":
        return
    # A message is written again as its tool calls progress. Older versions kept them all in the header.
    latest = {str(row.get("id")): row for row in common.objects(rows[0].get("messages")) + rows if "type" in row}
    for row in latest.values():
        time, text = common.time_of(row.get("timestamp")), _typed(row.get("content"))
        event = Event(REPLY, str(rows[0].get("sessionId") or "default"), text=text, time=time, is_headless=True)
        if row["type"] == "user" and text_of(row.get("content")):
            yield event._replace(kind=PROMPT)
        elif row["type"] == "gemini":
            yield event
            for call in common.objects(row.get("toolCalls")):
                results = [common.at(r, "functionResponse", "response") for r in common.objects(call.get("result"))]
                arguments = common.at(call, "args") if call.get("name") == _SHELL else {}
                yield _outcome(event, arguments, [result.get("output") for result in results])
