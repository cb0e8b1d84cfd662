"""Claude Code: its hook events, its settings and its transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memory_skills.capture.messages import parse_time, text_of
from memory_skills.errors import MemskillsError
from memory_skills.hosts import BOUNDARY, COMMAND_FAILED, COMMAND_WORKED, PROMPT, REPLY, START, Event
from memory_skills.store.files import Json
from memory_skills.store.layout import Layout

TITLE = "Claude Code"

_SETTINGS = ".claude/settings.local.json"
_SKILLS = ".claude/skills"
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


def read_event(payload: Json) -> Event | None:
    if payload.get("agent_id"):
        return None  # a subagent's work is not the user's conversation
    # The session's own folder, since `cwd` follows the agent's `cd` into other projects.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or text_of(payload.get("cwd"))
    event = Event(BOUNDARY, str(payload.get("session_id") or "default"), folder)
    event = event._replace(is_headless=os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"))
    command = _command_of(payload.get("tool_name"), payload.get("tool_input"))
    match payload.get("hook_event_name"):
        case "SessionStart":
            return event._replace(kind=START, keeps_context=payload.get("source") == "resume")
        case "UserPromptSubmit":
            return event._replace(kind=PROMPT, text=_typed(text_of(payload.get("prompt"))))
        case "Stop":
            return event._replace(kind=REPLY, text=text_of(payload.get("last_assistant_message")))
        case "PostToolUse" if command:
            return event._replace(kind=COMMAND_WORKED, text=command)
        case "PostToolUseFailure" if command and not payload.get("is_interrupt"):
            return event._replace(kind=COMMAND_FAILED, text=command, output=text_of(payload.get("error")))
        case "PreCompact" | "SessionEnd":
            return event
    return None


def write_reply(payload: Json, context: str, notice: str) -> Json:
    output = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
    return ({"hookSpecificOutput": output} if context else {}) | ({"systemMessage": notice} if notice else {})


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


def is_present(layout: Layout) -> bool:
    import shutil

    return bool(shutil.which("claude")) or _user_folder().is_dir() or (layout.checkout / ".claude").is_dir()


def hook_commands(layout: Layout) -> dict[str, str]:
    from memory_skills.hosts.settings_file import own_commands

    return own_commands(_settings_path(layout), "claude")


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    common = {
        "session_id": "doctor",
        "cwd": str(folder),
        "prompt": prompt,
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    return {event: {"hook_event_name": event, **common} for event in _EVENTS}


def install(layout: Layout) -> list[str]:
    from memory_skills.hosts.settings_file import add_hooks
    from memory_skills.hosts.skill_links import link_skills
    from memory_skills.store.git import exclude

    changes = add_hooks(_settings_path(layout), "claude", _EVENTS)
    exclude(layout, [_SETTINGS] if _settings_path(layout).is_relative_to(layout.checkout) else [])
    return changes + link_skills(layout, _SKILLS)


def uninstall(layout: Layout) -> list[str]:
    from memory_skills.hosts.settings_file import remove_hooks
    from memory_skills.hosts.skill_links import unlink_skills

    return remove_hooks(_settings_path(layout), "claude") + unlink_skills(layout, _SKILLS)


def _settings_path(layout: Layout) -> Path:
    """The user's own file where the project's is tracked: the hooks do nothing in a project without a memory."""
    from memory_skills.hosts.skill_links import is_unusable
    from memory_skills.store.git import is_tracked

    path = layout.checkout / _SETTINGS
    # Asked from inside the folder, git also answers for a submodule, and for the target of a symlink.
    is_foreign = is_unusable(layout, ".claude") or (
        path.parent.is_dir() and is_tracked(path.parent, f":(icase){path.name}")
    )
    return _user_folder() / "settings.json" if is_foreign else path


def _user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def is_transcript(rows: list[Json]) -> bool:
    return any("type" in row for row in rows) and not any("role" in row for row in rows)


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    commands: dict[str, str] = {}
    previous = ""
    for row in filter(_is_dialogue, rows):
        content = row["message"].get("content")
        event = Event(REPLY, str(row.get("sessionId") or "default"), "", text_of(content), time=_time_of(row))
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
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
        return event._replace(kind=COMMAND_WORKED, text=command)
    # A command that the user refused never ran.
    has_run = not re.search("doesn't want to proceed|Request interrupted", output)
    return event._replace(kind=COMMAND_FAILED, text=command if has_run else "", output=output)


def _time_of(row: Json) -> str:
    try:
        return parse_time(row.get("timestamp"))
    except MemskillsError:
        return ""
