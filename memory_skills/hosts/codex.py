"""Codex: its hook events, its settings and its rollout files."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.hosts import PROMPT, REPLY, START, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.store.files import Json, read_rows
from memory_skills.text.cleaning import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP = "Codex", "codex", ".codex", "", False
ADVICE = "Start `codex` here, trust the folder, and approve each memskills hook. Until then it skips them silently."

_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Bash|apply_patch",
    "Stop": "",
    "PreCompact": "",
    "SessionEnd": "",
}
_TAIL_BYTES = 200_000

write_reply = common.command_hook_reply


def user_folder() -> Path:
    return common.folder_from("CODEX_HOME", FOLDER)


def read_event(payload: Json) -> Event | None:
    if payload.get("agent_id"):
        return None  # a subagent's prompt comes from the agent
    # `codex exec` and the terminal send the same, so nobody can be assumed to see a notice.
    event = common.command_hook_event(payload, "turn_id", "tool_use_id")._replace(is_headless=True)
    about = _running_session(Path(text_of(payload.get("transcript_path"))))
    model = common.model_name(about.get("model_provider"), payload.get("model"))
    event = event._replace(model=model, is_programs=_is_sdk(about), parent=text_of(about.get("forked_from_id")))
    match payload.get("hook_event_name"):
        case "SessionStart":
            return event._replace(kind=START, keeps_context=payload.get("source") == "resume")
        case "UserPromptSubmit":
            return event._replace(kind=PROMPT, text=text_of(payload.get("prompt")))
        case "Stop":
            return event._replace(kind=REPLY, text=text_of(payload.get("last_assistant_message")))
        case "PostToolUse" if payload.get("tool_name") == "Bash":
            command = common.at(payload, "tool_input").get("command")
            return common.outcome(event, command, payload.get("tool_response"), _exit_code(payload))
        case "PreCompact" | "SessionEnd":
            return event
    return None


def _running_session(rollout: Path) -> Json:
    with suppress(OSError):
        return _session(common.opening_rows(rollout, 1))
    return {}


def _exit_code(payload: Json) -> object:
    """The event lacks it, and the rollout has it."""
    path = Path(text_of(payload.get("transcript_path")))
    with suppress(OSError):
        for row, _ in read_rows(path, max(os.path.getsize(path) - _TAIL_BYTES, 0)):
            if (item := common.at(row, "payload", "item")) and item.get("id") == payload.get("tool_use_id"):
                return item.get("exit_code")
    return None


def hooks(place: "Place") -> "list[Part]":
    path = place.file(".codex/hooks.json", user_folder() / "hooks.json")
    return [place.Hooks(path, "codex", _EVENTS, longest={"SessionEnd": 3})]  # it warns of more at every start


def mcp(place: "Place") -> "list[Part]":
    path = place.file(".codex/config.toml", user_folder() / "config.toml")
    # Codex passes a server only the variables that it is told to.
    return [place.Entry(path, ("mcp_servers", "memskills"), place.mcp_server() | {"env_vars": ["MEMSKILLS_HOME"]})]


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    return common.command_hook_samples(_EVENTS, folder, prompt)


def loaded_files(project: Path) -> list[Path]:
    return [project / "AGENTS.md", project / "AGENTS.override.md", user_folder() / "AGENTS.md"]


def other_files(project: Path) -> list[Path]:
    return []  # its own memory mixes all projects


def transcript_folder() -> Path:
    return user_folder() / "sessions"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    folders = (transcript_folder(), user_folder() / "archived_sessions")
    for path in sorted((path for folder in folders for path in folder.rglob("rollout-*.jsonl")), key=lambda p: p.name):
        if common.is_within(_session(common.opening_rows(path, 1)).get("cwd"), projects):
            # A rollout only grows, and moving it to the archive does not make it a new session.
            yield common.transcript_file(path)._replace(name=path.name, version=str(path.stat().st_size))


def is_transcript(rows: list[Json]) -> bool:
    return any(row.get("type") in ("session_meta", "event_msg") and "payload" in row for row in rows)


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    """Only completed items: the other rows also hold skill bodies, injected text and subagents' reports."""
    about = _session(rows)
    if common.at(about, "source").get("subagent") or about.get("thread_source") == "subagent":
        return
    model = common.model_name(about.get("model_provider"), "")
    for row, item in zip(rows, _items(rows), strict=True):
        payload = common.at(row, "payload")
        if row.get("type") == "turn_context":  # the model can change within a session, and the provider cannot
            model = common.model_name(about.get("model_provider"), payload.get("model"))
        session, time = str(about.get("id") or payload.get("thread_id")), common.time_of(row.get("timestamp"))
        event = Event(REPLY, session, text=text_of(item.get("content")), time=time, model=model)
        event = event._replace(is_headless=True, is_programs=_is_sdk(about))
        match item.get("type"):
            case "UserMessage":
                yield event._replace(kind=PROMPT)
            case "AgentMessage":
                yield event
            case "CommandExecution":
                command = item.get("command")
                script = command[-1:] if isinstance(command, list) else command  # after `bash -lc`
                yield common.outcome(event, script, item.get("aggregated_output"), item.get("exit_code"))


def _items(rows: list[Json]) -> Iterator[Json]:
    """One for each row. 0.140 writes none, and a later version may go on with its session."""
    commands: dict[str, object] = {}
    has_items = True
    for payload in (common.at(row, "payload") for row in rows):
        item, call = {}, str(payload.get("call_id"))
        match payload.get("type"):
            case "item_completed":
                item = common.at(payload, "item")
                has_items |= item.get("type") == "UserMessage"
            case "user_message":
                item, has_items = {"type": "UserMessage", "content": payload.get("message")}, False
            case "agent_message" if not has_items:
                item = {"type": "AgentMessage", "content": payload.get("message")}
            case "function_call" if not has_items:
                commands[call] = _command_in(text_of(payload.get("arguments")))
            case "function_call_output" if command := commands.pop(call, None):
                head, _, output = text_of(payload.get("output")).partition("\nOutput:\n")
                code = re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$", head)
                item = {"type": "CommandExecution", "command": command, "aggregated_output": output}
                item["exit_code"] = int(code[1]) if code else None
        yield item


def _command_in(arguments: str) -> object:
    with suppress(ValueError, RecursionError):
        given = common.at(json.loads(arguments))
        return given.get("cmd") or given.get("command")
    return None


def _is_sdk(about: Json) -> bool:
    """Such as "codex_sdk_ts". `codex exec`, which people type too, is "codex_exec"."""
    return "_sdk" in text_of(about.get("originator"))


def _session(rows: list[Json]) -> Json:
    return next((common.at(row, "payload") for row in rows if row.get("type") == "session_meta"), {})
