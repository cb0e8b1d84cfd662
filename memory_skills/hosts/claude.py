"""Claude Code: its hook events, its settings and its transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memory_skills.capture.messages import text_of
from memory_skills.hosts import COMMAND_FAILED, COMMAND_WORKED, PROMPT, REPLY, START, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.store.files import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.wiring.parts import Part
    from memory_skills.wiring.place import Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP, ADVICE = "Claude Code", "claude", ".claude", ".claude/skills", False, ""

_SETTINGS = ".claude/settings.local.json"
# Each event, with the tool that it is limited to.
_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Bash",
    "PostToolUseFailure": "Bash",
    "Stop": "",
    "PreCompact": "",
    "SessionEnd": "",
}


write_reply = common.command_hook_reply


def user_folder() -> Path:
    return common.folder_from("CLAUDE_CONFIG_DIR", FOLDER)


def read_event(payload: Json) -> Event | None:
    if payload.get("agent_id"):
        return None  # a subagent's work is not the user's conversation
    event = common.command_hook_event(payload, "prompt_id", "tool_use_id")
    event = event._replace(
        # The session's own folder, since `cwd` follows the agent's `cd` into other projects.
        folder=os.environ.get("CLAUDE_PROJECT_DIR") or event.folder,
        is_headless=os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"),
    )
    command = _command_of(payload.get("tool_name"), payload.get("tool_input"))
    match payload.get("hook_event_name"):
        case "SessionStart":
            return event._replace(kind=START, keeps_context=payload.get("source") == "resume")
        case "UserPromptSubmit":
            return event._replace(kind=PROMPT, text=_typed(text_of(payload.get("prompt"))))
        case "Stop":
            return event._replace(kind=REPLY, text=text_of(payload.get("last_assistant_message")))
        case "PostToolUse" if command:
            streams = [common.at(payload, "tool_response").get(name) for name in ("stdout", "stderr")]
            return event._replace(kind=COMMAND_WORKED, text=command, output=text_of(streams))
        case "PostToolUseFailure" if command and not payload.get("is_interrupt"):
            return event._replace(kind=COMMAND_FAILED, text=command, output=text_of(payload.get("error")))
        case "PreCompact" | "SessionEnd":
            return event
    return None


def _typed(prompt: str) -> str:
    """Empty for a subagent's report, which arrives as if it were a prompt.

    A slash command is marked as in a transcript: it is not recorded, but its secrets are still known in the reply.
    """
    opening = prompt[:200].lstrip()
    if opening.startswith("<task-notification>"):
        return ""
    return f"<command-args>{prompt}</command-args>" if re.match(r"/[\w:-]+(?:\s|$)", opening) else prompt


def _command_of(tool: object, arguments: object) -> str:
    return text_of(arguments.get("command")) if tool == "Bash" and isinstance(arguments, dict) else ""


def hooks(place: "Place") -> "list[Part]":
    return [place.Hooks(place.file(_SETTINGS, user_folder() / "settings.json"), "claude", _EVENTS)]


def mcp(place: "Place") -> "list[Part]":
    of_user = common.folder_from("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return [place.Entry(place.file(".mcp.json", of_user), ("mcpServers", "memskills"), place.mcp_server())]


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    return common.command_hook_samples(_EVENTS, folder, prompt)


def loaded_files(project: Path) -> list[Path]:
    names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    return [*(project / name for name in names), user_folder() / "CLAUDE.md", _memory(project) / "MEMORY.md"]


def other_files(project: Path) -> list[Path]:
    return sorted(_memory(project).rglob("*.md"))


def _memory(project: Path) -> Path:
    return transcript_folder() / common.slug(project) / "memory"


def transcript_folder() -> Path:
    return user_folder() / "projects"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    # A long name is cut short, and /shop-old begins as /shop/old does, so the rows have to confirm it.
    paths = {path for each in projects for path in transcript_folder().glob(f"{common.slug(each)[:200]}*/*.jsonl")}
    for path in sorted(paths):
        if common.is_within(next((row["cwd"] for row in common.opening_rows(path, 50) if "cwd" in row), ""), projects):
            yield common.transcript_file(path)


def is_transcript(rows: list[Json]) -> bool:
    return any("type" in row for row in rows) and not any(map(_is_another_hosts, rows))


def _is_another_hosts(row: Json) -> bool:
    return "role" in row or "payload" in row or "projectHash" in row or row.get("type") == "session"


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    commands: dict[str, str] = {}
    previous = ""
    for row in filter(_is_dialogue, rows):
        content = row["message"].get("content")
        event = Event(
            REPLY,
            str(row.get("sessionId") or "default"),
            "",
            text_of(content),
            time=common.time_of(row.get("timestamp")),
        )
        blocks = common.objects(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if row["type"] == "assistant":
            commands |= {str(block.get("id")): _command_of(block.get("name"), block.get("input")) for block in blocks}
            yield event
        elif results:
            yield from (_outcome(event, commands.get(str(each.get("tool_use_id")), ""), each) for each in results)
        else:
            yield event._replace(kind=PROMPT, text=_typed(event.text) if _is_typed(row, previous) else "")
        previous = event.text


def _is_dialogue(row: Json) -> bool:
    is_message = row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict)
    is_internal = row.get("isSidechain") or row.get("isApiErrorMessage")
    return is_message and not is_internal and row["message"].get("model") != "<synthetic>"


def _is_typed(row: Json, previous: str) -> bool:
    if row.get("isMeta") or row.get("isCompactSummary") or row.get("promptSource") == "system":
        return False
    if isinstance(row.get("origin"), dict):
        return bool(row["origin"].get("kind") == "human")
    # Older transcripts do not always flag the text that a slash command expands to, or a compaction's summary.
    content = row["message"].get("content")
    is_expansion = previous.startswith("<command-message>") and isinstance(content, list)
    machine_openings = (
        "This session is being continued from",
        "Caveat: The messages below",
        "Base directory for this skill",
    )
    return not is_expansion and not text_of(content).startswith(machine_openings)


def _outcome(event: Event, command: str, result: Json) -> Event:
    output = text_of(result.get("content"))
    if not result.get("is_error"):
        return event._replace(kind=COMMAND_WORKED, text=command, output=output)
    # A command that the user refused never ran.
    has_run = not re.search("doesn't want to proceed|Request interrupted", output)
    return event._replace(kind=COMMAND_FAILED, text=command if has_run else "", output=output)
