"""OpenCode 1 and 2: a plugin shim sends its events, and its sessions are in SQLite."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memory_skills.hosts import PROMPT, REPLY, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.store.files import Json, decode, read_json
from memory_skills.store.front_matter import (
    without_front_matter,
)
from memory_skills.text.cleaning import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP, ADVICE = "OpenCode", "opencode", ".opencode", "", False, ""

write_reply, sample_events = common.shim_reply, common.shim_samples

_SLOT = r"(\$ARGUMENTS|\$\d+|!`[^`]+`)"  # the arguments, one of them, or a shell command's output
_MIN_FIXED_CHARS = 20  # a shorter template may fit a prompt by chance
# Enough of the built-in /init, /review and /schedule to know them by.
_BUILT_IN = (
    "Create or update `AGENTS.md` for this repository.!`…`(honor these):$ARGUMENTS## How to investigate!`…`",
    "You are a code reviewer. Your job is to review code changes!`…`Input:$ARGUMENTS---!`…`",
    "Manage scheduled prompts for this session.!`…`",
)


def user_folder() -> Path:
    return common.folder_from("XDG_CONFIG_HOME", ".config") / "opencode"


def read_event(payload: Json) -> Event | None:
    event = common.shim_event(payload)
    if not event or event.kind != PROMPT:
        return event
    # Version 2 tells a plugin nothing of a command, and sends its template filled in.
    templates = templates_in(_settings_folders(event.folder)) if payload.get("may_be_command") else []
    return event._replace(text=_unquoted(without_template(event.text, templates)))


def _unquoted(prompt: str) -> str:
    """`opencode run` wraps its argument in quotes, and a quotation is not the user's own word."""
    inner = prompt.strip()[1:-1]
    return (
        inner.replace('\\"', '"') if prompt.strip() == f'"{inner}"' and '"' not in inner.replace('\\"', "") else prompt
    )


def hooks(place: "Place") -> "list[Part]":
    path = place.file(".opencode/plugins/memskills.js", user_folder() / "plugins" / "memskills.js")
    return [place.Shim(path, "opencode")]


def mcp(place: "Place") -> "list[Part]":
    server = place.mcp_server()
    name = "opencode.jsonc" if (user_folder() / "opencode.jsonc").exists() else "opencode.json"
    value = {"type": "local", "command": [server["command"], *server["args"]]}
    return [place.Entry(place.file("opencode.json", user_folder() / name), ("mcp", "memskills"), value, is_json5=True)]


def loaded_files(project: Path) -> list[Path]:
    own = project / "AGENTS.md"
    return [own if own.exists() else project / "CLAUDE.md", user_folder() / "AGENTS.md"]


def other_files(project: Path) -> list[Path]:
    return []


def transcript_folder() -> Path:
    return common.folder_from("XDG_DATA_HOME", ".local/share") / "opencode"


def transcripts(projects: list[Path]) -> Iterator[Transcript]:
    """The two versions share one database, in which each has tables of its own."""
    path = transcript_folder() / "opencode.db"
    tables = {name for (name,) in common.select(path, "SELECT name FROM sqlite_master")}
    for title, sessions, rows, export in (
        ("OpenCode", "session", "part", _export),
        ("OpenCode 2", "session_v2", "session_message", _export_2),
    ):
        updated = f"SELECT max(time_updated) FROM {rows} WHERE session_id = {sessions}.id"
        query = f"SELECT id, directory, ({updated}) FROM {sessions} WHERE parent_id IS NULL"
        for session, folder, time in common.select(path, query) if sessions in tables else ():
            if common.is_within(folder, projects):
                yield Transcript(f"{title} session {session}", str(time), partial(export, session), (time or 0) / 1000)


def _export(session: str) -> bytes:
    """As `opencode export` prints it."""
    path, where = transcript_folder() / "opencode.db", "WHERE session_id = ? ORDER BY time_created, id"
    messages = {
        key: {"info": json.loads(data) | {"sessionID": session}, "parts": []}
        for key, data in common.select(path, f"SELECT id, data FROM message {where}", session)
    }
    for key, data in common.select(path, f"SELECT message_id, data FROM part {where}", session):
        if key in messages:
            messages[key]["parts"].append(json.loads(data))
    return json.dumps({"info": {"id": session}, "messages": list(messages.values())}).encode()


def _export_2(session: str) -> bytes:
    """A list of what `opencode session export` prints."""
    path = transcript_folder() / "opencode.db"
    folders = common.select(path, "SELECT directory FROM session_v2 WHERE id = ?", session)
    rows = common.select(path, "SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq", session)
    info = {"id": session, "location": {"directory": folders[0][0] if folders else ""}}
    return json.dumps([{"info": info, "messages": [json.loads(data) | {"type": kind} for kind, data in rows]}]).encode()


def is_transcript(rows: list[Json]) -> bool:
    return any("info" in row and ("parts" in row or "messages" in row) for row in rows)


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    # A subagent's session has a parent, and its prompts come from the agent.
    sessions = [row for row in rows if "messages" in row and not common.at(row, "info").get("parentID")]
    for session in sessions or [{"messages": rows}]:
        info, messages = common.at(session, "info"), common.objects(session["messages"])
        yield from _events_2(info, messages) if "location" in info else _events(messages)


def _events(messages: list[Json]) -> Iterator[Event]:
    places = {text_of(common.at(each, "info", "path").get(name)) for each in messages for name in ("cwd", "root")}
    templates = templates_in(_settings_folders(*sorted(places)))
    for message in messages:
        info, parts = common.at(message, "info"), common.objects(message.get("parts"))
        said = text_of([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])
        time = common.time_of(common.at(info, "time").get("created"))
        named = common.at(info, "model") or info  # a prompt has it in an object of its own
        model = common.model_name(named.get("providerID"), named.get("modelID"))
        event = Event(REPLY, str(info.get("sessionID") or "default"), text=said, time=time, model=model)
        if info.get("role") == "user":
            # The shim notes on a command's parts what was typed after its name.
            noted = next(filter(None, (common.at(part, "metadata", "memskills") for part in parts)), None)
            typed = text_of(noted.get("typed")) if noted else without_template(said, templates)
            yield event._replace(kind=PROMPT, text=_unquoted(typed), is_headless=True)
        elif info.get("summary") is not True:
            for state in (common.at(part, "state") for part in parts if part.get("tool") == "bash"):
                command, exit_code = common.at(state, "input").get("command"), common.at(state, "metadata").get("exit")
                yield common.outcome(event, command, state.get("output"), exit_code)
            yield event


def _events_2(info: Json, messages: list[Json]) -> Iterator[Event]:
    templates = templates_in(_settings_folders(text_of(common.at(info, "location").get("directory"))))
    # A prompt does not name its model, but the reply to it does.
    models, model = [], ""
    for named in (common.at(message, "model") for message in reversed(messages)):
        models.append(model := common.model_name(named.get("providerID"), named.get("id")) or model)
    for message, model in zip(messages, reversed(models), strict=True):
        time = common.time_of(common.at(message, "time").get("created"))
        event = Event(REPLY, str(info.get("id") or "default"), time=time, model=model, is_headless=True)
        parts = common.objects(message.get("content"))
        if message.get("type") == "user":
            typed = without_template(text_of(message.get("text")), templates)
            is_timers = "schedule" in common.at(message, "metadata")
            yield event._replace(kind=PROMPT, text=_unquoted(typed), is_programs=is_timers)
        elif message.get("type") == "assistant":
            for state in (common.at(part, "state") for part in parts if part.get("name") == "shell"):
                command, exit_code = common.at(state, "input").get("command"), common.at(state, "metadata").get("exit")
                yield common.outcome(event, command, common.objects(state.get("content"))[:1], exit_code)
            yield event._replace(text=text_of([part for part in parts if part.get("type") == "text"]))


def _settings_folders(*places: str) -> list[Path]:
    """The user's, and those from each place up to the top of its repository."""
    folders = [user_folder()]
    for place in map(Path, filter(None, places)):
        for folder in (place, *place.parents):
            folders.append(folder / FOLDER)
            if os.path.exists(folder / ".git"):
                break
    return list(dict.fromkeys(folders))


def templates_in(folders: Iterable[Path]) -> list[str]:
    """The commands that these folders of settings define today, longest first, since one may begin as another does."""
    found = list(_BUILT_IN)
    for folder in folders:
        with suppress(OSError, ValueError):
            for path in (*folder.glob("command/**/*.md"), *folder.glob("commands/**/*.md")):
                found.append(without_front_matter(decode(path.read_bytes())))
            for settings in (folder / "opencode.json", folder.parent / "opencode.json"):
                commands = common.at(saved := read_json(settings), "command") | common.at(saved, "commands")
                found += [text_of(common.at(commands, name).get("template")) for name in commands]
    return sorted((each for each in found if len(re.sub(_SLOT, "", each).strip()) >= _MIN_FIXED_CHARS), key=len)[::-1]


def without_template(prompt: str, templates: list[str]) -> str:
    found = (_arguments(prompt.strip(), template) for template in templates)
    return next((arguments for arguments in found if arguments is not None), prompt)


def _arguments(prompt: str, template: str) -> str | None:
    """None unless the prompt is this template, filled in."""
    # Arguments that have no slot are appended.
    opening, *pieces = re.split(
        _SLOT, template if re.search(r"\$(?:ARGUMENTS|\d)", template) else f"{template}$ARGUMENTS"
    )
    if not prompt.startswith(opening.strip()):
        return None
    rest = prompt.removeprefix(opening.strip())
    values: dict[str, str] = {}
    unread: list[str] = []
    for slot, fixed in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        unread.append(slot)
        if fixed:
            value, separator, rest = rest.partition(fixed)
            if not separator:
                return None
            values.setdefault(" ".join(unread), value.strip())
            unread = []
    if rest.strip() and not unread:
        return None
    values.setdefault(" ".join(unread), rest.strip())
    # Next to a command's output, there is no telling where the arguments begin.
    typed = {slots: value for slots, value in values.items() if slots and "!`" not in slots}
    return typed.get("$ARGUMENTS") or " ".join(typed[slots] for slots in sorted(typed)).strip()
