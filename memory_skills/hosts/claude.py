"""Claude Code: its hook events, its settings and its transcripts."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from memory_skills.hosts import ANSWERS, COMMAND_FAILED, COMMAND_WORKED, PROMPT, REPLY, START, Event, Transcript
from memory_skills.hosts import _common as common
from memory_skills.hosts._common import without_command
from memory_skills.store.files import Json, read_json
from memory_skills.text.cleaning import text_of
from memory_skills.text.plain import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

TITLE, PROGRAM, FOLDER, SKILLS, NEEDS_MCP, ADVICE = "Claude Code", "claude", ".claude", ".claude/skills", False, ""

_SETTINGS = ".claude/settings.local.json"
# Each event, with the tool that it is limited to.
_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Bash|AskUserQuestion|Read|Edit|MultiEdit|Write|NotebookEdit|PowerShell",
    "PostToolUseFailure": "Bash|PowerShell",
    "Stop": "",
    "PreCompact": "",
    "SessionEnd": "",
}
# The Agent SDK and the GitHub Action. `claude -p`, which people type too, is "sdk-cli".
_PROGRAMS = ("sdk-py", "sdk-ts", "claude-code-github-action")
# Each is switched on by CLAUDE_CODE_USE_<NAME>.
_CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "GATEWAY")
_ADDRESSES = ("_BASE_URL", "_RESOURCE", "_PROJECT_ID", "_UNIX_SOCKET")  # how ANTHROPIC_* variables that name one end
_ON = ("1", "true", "yes", "on")


write_reply = common.command_hook_reply


def user_folder() -> Path:
    return common.folder_from("CLAUDE_CONFIG_DIR", FOLDER)


def route(variables: Mapping[str, str]) -> str:
    """Where it sends a session's text with this environment: "anthropic" or a cloud, and a digest of any address."""
    clouds = [name.lower() for name in _CLOUDS if variables.get(f"CLAUDE_CODE_USE_{name}", "").strip().lower() in _ON]
    names = sorted(name for name in variables if name.startswith("ANTHROPIC_") and name.endswith(_ADDRESSES))
    addresses = [f"{name}={address}" for name in names if (address := _address(variables[name]))]
    return "-".join([*(clouds or ["anthropic"]), *([digest(*addresses)] if addresses else [])])


def _address(url: str) -> str:
    """Without a password or a query, which could be guessed from a digest. Empty for Anthropic's own."""
    address = re.sub(r"(?<=//)[^/]*@|\?.*", "", url.strip()).rstrip("/")
    return "" if address == "https://api.anthropic.com" else address


def read_event(payload: Json) -> Event | None:
    if payload.get("agent_id"):
        return None  # a subagent's work is not the user's conversation
    event = common.command_hook_event(payload, "prompt_id", "tool_use_id")
    # The session's own folder, since `cwd` follows the agent's `cd` into other projects.
    event = event._replace(folder=os.environ.get("CLAUDE_PROJECT_DIR") or event.folder)
    # A hook's environment includes the `env` of every settings file.
    event = event._replace(model=common.model_name(route(os.environ), ""))
    event = _started_by(event, os.environ.get("CLAUDE_CODE_ENTRYPOINT", ""))
    command = _command_of(payload.get("tool_name"), payload.get("tool_input"))
    match payload.get("hook_event_name"):
        case "SessionStart":
            if isinstance(seconds := payload.get("seconds_since_last_response"), int | float):
                event = event._replace(since_reply=seconds)
            return event._replace(kind=START, keeps_context=payload.get("source") == "resume")
        case "UserPromptSubmit":
            return event._replace(kind=PROMPT, text=_typed(text_of(payload.get("prompt"))))
        case "Stop":
            # When one of these is due, it arrives just as a typed prompt does.
            timers = tuple(_typed(text_of(each.get("prompt"))) for each in common.objects(payload.get("session_crons")))
            return event._replace(kind=REPLY, text=text_of(payload.get("last_assistant_message")), scheduled=timers)
        case "PostToolUse" if payload.get("tool_name") == "AskUserQuestion":
            return _answers(event, common.at(payload, "tool_response"))
        case "PostToolUse" if command:
            streams = [common.at(payload, "tool_response").get(name) for name in ("stdout", "stderr")]
            return event._replace(kind=COMMAND_WORKED, text=command, output=text_of(streams))
        case "PostToolUseFailure" if command and not payload.get("is_interrupt"):
            return event._replace(kind=COMMAND_FAILED, text=command, output=text_of(payload.get("error")))
        case "PreCompact" | "SessionEnd":
            return event
    return None


def _started_by(event: Event, entrypoint: str) -> Event:
    return event._replace(is_headless=entrypoint.startswith("sdk"), is_programs=entrypoint in _PROGRAMS)


def _typed(prompt: str) -> str:
    """Empty for a subagent's report and a command's output, which arrive as if they were prompts."""
    opening = prompt[:400].lstrip()
    if opening.startswith(("<task-notification>", "<local-command-")):
        return ""
    # A hook gets a slash command as it was typed, and a transcript has it in tags.
    if opening.startswith("<command-") and (name := re.search(r"<command-name>/?([\w:-]+)<", opening)):
        prompt = f"/{name[1]} {prompt.partition('<command-args>')[2].rpartition('</command-args>')[0]}"
    return without_command(prompt)


def _answers(event: Event, result: Json) -> Event:
    """From the question picker. It answers itself if the user stays away."""
    questions = [] if event.is_programs or result.get("afkTimeoutMs") else common.objects(result.get("questions"))
    pairs = [(_question(each), _answer(result, text_of(each.get("question")))) for each in questions]
    if questions:  # the user may also write one reply to them all
        pairs.append(("\n".join(asked for asked, answer in pairs if not answer), text_of(result.get("response"))))
    return event._replace(kind=ANSWERS, text="", answers=tuple(pair for pair in pairs if pair[1]))


def _question(question: Json) -> str:
    options = (
        filter(None, [each.get("label"), each.get("description")]) for each in common.objects(question.get("options"))
    )
    lines = (f"{number}. {': '.join(map(str, option))}" for number, option in enumerate(options, 1))
    return "\n".join([text_of(question.get("question")), *lines])


def _answer(result: Json, question: str) -> str:
    chosen, remarks = text_of(common.at(result, "answers").get(question)), common.at(result, "annotations", question)
    if remarks.get("unanswered") or chosen == "[No preference]":
        chosen = ""
    return f"{chosen.replace(' (Recommended)', '')}\n{text_of(remarks.get('notes'))}".strip()


def _command_of(tool: object, arguments: object) -> str:
    return text_of(arguments.get("command")) if tool in ("Bash", "PowerShell") and isinstance(arguments, dict) else ""


def hooks(place: "Place") -> "list[Part]":
    return [place.Hooks(place.file(_SETTINGS, user_folder() / "settings.json"), "claude", _EVENTS)]


def mcp(place: "Place") -> "list[Part]":
    of_user = common.folder_from("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return [place.Entry(place.file(".mcp.json", of_user), ("mcpServers", "memskills"), place.mcp_server())]


def sample_events(folder: Path, prompt: str) -> dict[str, Json]:
    return common.command_hook_samples(_EVENTS, folder, prompt)


def loaded_files(project: Path) -> list[Path]:
    own = [project / name for name in ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")]
    # AGENTS.md only stands in for these.
    common_files = [] if any(map(Path.is_file, own)) else [project / "AGENTS.md", project / FOLDER / "AGENTS.md"]
    rules = [path for folder in (project / FOLDER, user_folder()) for path in sorted(folder.glob("rules/**/*.md"))]
    return [*own, *common_files, *rules, user_folder() / "CLAUDE.md", _memory(project) / "MEMORY.md"]


def other_files(project: Path) -> list[Path]:
    # A repository's settings can name any folder, so one without the index is not taken for a memory.
    folders = [_usual_memory(project), *[_memory(project)] * (_memory(project) / "MEMORY.md").is_file()]
    return sorted({path for folder in folders for path in folder.rglob("*.md")})


def _memory(project: Path) -> Path:
    for file in (project / _SETTINGS, project / FOLDER / "settings.json", user_folder() / "settings.json"):
        with suppress(OSError, ValueError):
            if os.path.isabs(folder := os.path.expanduser(text_of(read_json(file).get("autoMemoryDirectory")))):
                return Path(folder)
    return _usual_memory(project)


def _usual_memory(project: Path) -> Path:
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
    return "role" in row or "payload" in row or "projectHash" in row or row.get("type") in ("session", "session.start")


def read_transcript(rows: list[Json]) -> Iterator[Event]:
    calls: dict[str, Json] = {}
    previous = ""
    for row in filter(_is_dialogue, without_rewound(rows)):
        content = row["message"].get("content")
        event = Event(
            REPLY,
            str(row.get("sessionId") or "default"),
            "",
            text_of(content),
            time=common.time_of(row.get("timestamp")),
        )
        # An application built on the SDK can say that a person typed the prompt.
        is_persons = common.at(row, "origin").get("kind") == "human"
        event = _started_by(event, "cli" if is_persons else text_of(row.get("entrypoint")))
        blocks = common.objects(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if row["type"] == "assistant":
            calls |= {str(block.get("id")): block for block in blocks}
            yield event
        elif results:
            yield from (_outcome(event, calls.get(str(each.get("tool_use_id")), {}), each, row) for each in results)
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


def _outcome(event: Event, call: Json, result: Json, row: Json) -> Event:
    if call.get("name") == "AskUserQuestion":
        return _answers(event, common.at(row, "toolUseResult"))
    command, output = _command_of(call.get("name"), call.get("input")), text_of(result.get("content"))
    if not result.get("is_error"):
        return event._replace(kind=COMMAND_WORKED, text=command, output=output)
    # A command that the user refused never ran.
    has_run = not re.search("doesn't want to proceed|Request interrupted", output)
    return event._replace(kind=COMMAND_FAILED, text=command if has_run else "", output=output)


def without_rewound(rows: list[Json]) -> list[Json]:
    """Only a prompt that a later one replaced goes, with all below it.

    Following the parents of the last row would lose more: parallel tool calls fork too, and a chain can be broken.
    """
    tree: dict[str, Json] = {}
    for row in rows:
        if isinstance(row.get("uuid"), str) and not row.get("isSidechain"):
            tree.setdefault(row["uuid"], row)
    gone = _replaced_prompts(tree)
    for key, row in tree.items():
        if _parent(row) in gone:
            gone.add(key)
    return [row for row in rows if str(row.get("uuid")) not in gone]


def _replaced_prompts(tree: dict[str, Json]) -> set[str]:
    places = {key: place for place, (key, row) in enumerate(tree.items()) if _is_prompt(row)}
    last_below = dict(places)
    for key, row in reversed(tree.items()):
        last_below[_parent(row)] = max(last_below.get(_parent(row), 0), last_below.get(key, 0))
    follows = _messages_followed(tree)
    latest = {follows[key]: place for key, place in places.items()}
    # A branch that went on after the later one began is a second window on the session.
    return {key for key in places if last_below[key] < latest[follows[key]]}


def _messages_followed(tree: dict[str, Json]) -> dict[str, str]:
    """For each row, the message before it. Rows of the client's own may lie between, and differ by branch."""
    follows: dict[str, str] = {}
    for key, row in tree.items():
        parent = _parent(row)
        if parent:
            follows[key] = follows[parent] if parent in follows and _is_filler(tree[parent]) else parent
        else:
            # A rewind to the very start leaves two typed prompts without a parent. Any other root stands alone.
            is_typed = "parentUuid" in row and common.at(row, "origin").get("kind") == "human"
            follows[key] = f"start of {row.get('sessionId')}" if is_typed else f"before {key}"
    return follows


def _parent(row: Json) -> str:
    """A compaction begins a new chain, and names the row that it follows in another field."""
    return str(row.get("parentUuid") or row.get("logicalParentUuid") or "")


def _is_filler(row: Json) -> bool:
    is_message = row.get("type") in ("user", "assistant") and not row.get("isMeta")
    return not is_message and row.get("subtype") != "compact_boundary"


def _is_prompt(row: Json) -> bool:
    blocks = common.objects(common.at(row, "message").get("content"))
    is_result = any(block.get("type") == "tool_result" for block in blocks)
    return row.get("type") == "user" and not (is_result or row.get("isMeta") or row.get("isCompactSummary"))
