"""GitHub Copilot CLI: its hook events, its settings and its session logs."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.hosts import PROMPT, REPLY, START, UNHEARD, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.store.files import Json, read_rows
from memory_skills.text.cleaning import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP = "Copilot CLI", "copilot", ".github/copilot", "", False
ADVICE = "Trust the folder when `copilot` asks."

# Under Claude Code's names, its events have the form in which Claude Code's hooks get them, so either set will do.
_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Bash|PowerShell|Read|Edit|Write|apply_patch",
    "Stop": "",
    "PreCompact": "",
    "SessionEnd": "",
}
_SHELLS = ("bash", "powershell")
_EXIT = r"(?m)^<[^<>\n]{0,200} with exit code (-?\d{1,10})>$"
# How the prompts open that it writes itself: for a skill or a command, when background work ends, and in autopilot.
# To a hook, only the words tell these from typing.
_OWN = (
    r'(?:The user (?:explicitly invoked the "|ran |has requested [^\n]{0,80} via the )/\w'
    r"|<system_notification>|<orchestrator_constraint>|You are now in fleet mode\."
    r"|You have not yet marked the task as complete|Analyze this codebase and create a \.github/copilot-instructions)"
)
_PLAN_MODE = r"(?s)\A\[\[PLAN\]\] (?:I want to create an implementation plan\..*?\nMy request: )?"
_TAIL_BYTES = 500_000
_FLUSH_SECONDS = 1


def user_folder() -> Path:
    return common.folder_from("COPILOT_HOME", ".copilot")


def read_event(payload: Json) -> Event | None:
    if payload.get("agent_id"):
        return None  # a subagent's work is not the user's conversation
    event = common.command_hook_event(payload, "timestamp")._replace(is_headless=True)
    match payload.get("hook_event_name"):
        case "SessionStart":
            return event._replace(kind=START, overlaps=True)
        case "UserPromptSubmit":
            return event._replace(kind=PROMPT, text=_typed(payload.get("prompt")), overlaps=True)
        case "PostToolUse" if text_of(payload.get("tool_name")).lower() in _SHELLS:
            result = common.at(payload, "tool_result").get("text_result_for_llm")
            return _outcome(event, common.at(payload, "tool_input"), result)
        case "Stop":
            log = text_of(payload.get("transcript_path"))
            return event._replace(kind=REPLY, text=_last_reply(log, text_of(payload.get("timestamp"))) if log else "")
        case "PreCompact":
            return event._replace(delivery=UNHEARD)
        case "SessionEnd":
            return event
    return None


def _typed(prompt: object) -> str:
    text = re.sub(_PLAN_MODE, "", text_of(prompt))
    return "" if re.match(_OWN, text) else common.without_command(text)


def _typed_in(message: Json) -> str:
    """The log has what was shown, such as "Review: the parser", and what was sent in its place."""
    shown, own = text_of(message.get("content")), re.search(rf"\n\n{_OWN}", text_of(message.get("transformedContent")))
    is_own = message.get("source") not in (None, "user") or (own and own[0] not in shown)
    return "" if is_own else _typed(shown)


def _outcome(event: Event, arguments: Json, result: object) -> Event:
    """Only a line after the output tells a failure. In a log, what the hooks said follows it."""
    text = text_of(result)
    if not (endings := list(re.finditer(_EXIT, text))):
        return common.outcome(event, "", "", None)
    return common.outcome(event, arguments.get("command"), text[: endings[-1].start()], int(endings[-1][1]))


def _last_reply(log: str, moment: str) -> str:
    """No event holds it, and the log is written about a tenth of a second late. It is whole once it names this hook."""
    deadline = time.monotonic() + _FLUSH_SECONDS
    while not _has_reached(rows := _tail(log), moment) and time.monotonic() < deadline:
        time.sleep(0.02)
    said = [event for event in read_transcript(rows) if event.kind == PROMPT or (event.kind == REPLY and event.text)]
    # A log that is still behind ends with an earlier turn.
    return said[-1].text if said and said[-1].kind == REPLY and _has_reached(rows, moment) else ""


def _has_reached(rows: list[Json], moment: str) -> bool:
    return any(row.get("type") == "hook.start" and text_of(row.get("timestamp")) >= moment for row in rows)


def _tail(log: str) -> list[Json]:
    with suppress(OSError, ValueError):
        return [row for row, _ in read_rows(Path(log), max(os.path.getsize(log) - _TAIL_BYTES, 0))]
    return []


def write_reply(payload: Json, context: str, notice: str) -> Json:
    return {"additionalContext": context} if context else {}


def hooks(place: "Place") -> "list[Part]":
    from memory_skills.hosts.install.hook_file import HookFile

    path = place.file(".github/hooks/memskills.json", user_folder() / "hooks" / "memskills.json")
    return [HookFile(path, "copilot", _EVENTS)]


def mcp(place: "Place") -> "list[Part]":
    path = place.file(".mcp.json", user_folder() / "mcp-config.json")
    return [place.Entry(path, ("mcpServers", "memskills"), place.mcp_server())]


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    return common.command_hook_samples(_EVENTS, folder, prompt)


def loaded_files(project: Path) -> list[Path]:
    folders = (project / ".github", user_folder())
    rules = [path for folder in folders for path in sorted(folder.glob("instructions/**/*.instructions.md"))]
    shared = [project / name for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md")]
    return [*(folder / "copilot-instructions.md" for folder in folders), *rules, *shared]


def other_files(project: Path) -> list[Path]:
    return []


def transcript_folder() -> Path:
    return user_folder() / "session-state"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    for path in sorted(transcript_folder().glob("*/events.jsonl")):
        if common.is_within(common.at(_opening(common.opening_rows(path, 1)), "context").get("cwd"), projects):
            yield common.transcript_file(path)


def _opening(rows: list[Json]) -> Json:
    return common.at(rows[0], "data") if rows and rows[0].get("type") == "session.start" else {}


def is_transcript(rows: list[Json]) -> bool:
    return "sessionId" in _opening(rows)


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    session = str(_opening(rows).get("sessionId") or "default")
    commands: dict[str, Json] = {}
    for row in (row for row in rows if not row.get("agentId")):
        data = common.at(row, "data")
        event = Event(REPLY, session, time=common.time_of(row.get("timestamp")), is_headless=True)
        match row.get("type"):
            case "user.message":
                yield event._replace(kind=PROMPT, text=_typed_in(data))
            case "system.notification":
                yield event._replace(kind=PROMPT)
            case "assistant.message" if not data.get("parentToolCallId"):
                yield event._replace(text=text_of(data.get("content")))
            case "tool.execution_start" if data.get("toolName") in _SHELLS:
                commands[str(data.get("toolCallId"))] = common.at(data, "arguments")
            case "tool.execution_complete" if arguments := commands.get(str(data.get("toolCallId"))):
                yield _outcome(event, arguments, common.at(data, "result").get("content"))
