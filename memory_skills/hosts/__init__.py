"""The coding agents that memskills plugs into. Each module here is one, with the names of `Host`."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple, Protocol
from memory_skills.store.files import Json
from memory_skills.text.cleaning import is_template

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_skills.hosts.install.parts import Part, Place

HOSTS = tuple(sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0].isalpha()))
LOGINS = ("claude", "codex", "opencode")  # those on whose own login a model can take the notes
UNKNOWN = ""  # an agent that runs Claude Code's hooks, and is none of these

START, PROMPT, REPLY, BOUNDARY = "start", "prompt", "reply", "boundary"
COMMAND_FAILED, COMMAND_WORKED = "failed", "worked"
FILES = "files"  # were read or changed by a tool
DELEGATED = "delegated"  # a subagent has finished, whose events could not be told from the session's own
ANSWERS = "answers"  # to questions that the agent asked in the middle of a turn

# What becomes of the text that answers an event: the model keeps it, sees it for one turn, or never sees it.
KEPT, PASSING, UNHEARD = "kept", "passing", "unheard"


class Event(NamedTuple):
    kind: str
    session: str
    folder: str = ""
    text: str = ""  # the prompt, the reply or the command
    output: str = ""  # of a command
    mark: str = ""  # tells it from a later event with the same text
    delivery: str = KEPT
    keeps_context: bool = False  # at a start: whether the model still has what was sent before
    compactions: int = 0  # so far, from a host that does not announce them
    is_headless: bool = False  # no person is there to see a notice or to approve
    time: str = ""  # in a transcript
    model: str = ""  # "provider/model", from a host that can talk to several providers
    is_programs: bool = False  # the host says that a program sends the prompts
    scheduled: tuple[str, ...] = ()  # at a turn's end: the prompts that a timer will send
    answers: tuple[tuple[str, str], ...] = ()  # each question, with its answer
    files: tuple[str, ...] = ()  # that the tool read or changed
    is_fork: bool = False  # at a start: the model has another session's context
    parent: str = ""  # of a fork, where the host names it
    since_reply: float | None = None  # else the seconds since that session last replied
    overlaps: bool = False  # the host fires a session's start and its first prompt at the same moment

    def is_typed(self, prompt: str) -> bool:
        """Whether the prompt, once cleaned, is a person's. People run headless sessions too."""
        return not self.is_programs and not (self.is_headless and is_template(prompt))


class Transcript(NamedTuple):
    name: str
    version: str  # changes when the session does
    read: Callable[[], bytes]
    changed: float  # seconds since 1970, or later than that


class Host(Protocol):
    TITLE: str
    PROGRAM: str
    FOLDER: str  # its settings in a project
    SKILLS: str  # where it looks for skills, if not in .agents/skills
    NEEDS_MCP: bool  # because it takes no text with a prompt
    ADVICE: str  # what the user still has to do after `init`

    def user_folder(self) -> Path: ...

    def read_event(self, payload: Json) -> Event | None:
        """None for an event that is of no interest."""

    def write_reply(self, payload: Json, context: str, notice: str) -> Json:
        """`context` is for the model and `notice` for the user. Either may be empty."""

    def hooks(self, place: "Place") -> "list[Part]":
        """The one that holds the command comes first."""

    def mcp(self, place: "Place") -> "list[Part]": ...

    def sample_events(self, folder: Path, prompt: str) -> dict[str, Json]:
        """A payload for each event that should have a hook, in the order of a session."""

    def transcript_folder(self) -> Path: ...

    def transcripts(self, projects: list[Path]) -> Iterator[Transcript]:
        """The sessions that were held in these folders, or below them."""

    def is_transcript(self, rows: list[Json]) -> bool: ...

    def read_transcript(self, rows: list[Json]) -> Iterator[Event]:
        """The events that the hooks would have seen."""

    def loaded_files(self, project: Path) -> list[Path]:
        """The memory and instruction files that it shows its model unasked."""

    def other_files(self, project: Path) -> list[Path]:
        """The rest of its own memory."""


def host_named(name: str) -> Host:
    name = "claude" if name == UNKNOWN else name
    if name not in HOSTS:
        raise MemskillsError(f"Unknown host {name!r}. Choose one of: {', '.join(HOSTS)}.")
    __import__(f"{__name__}.{name}")
    host: Host = sys.modules[f"{__name__}.{name}"]
    return host


def sender_of(payload: Json, name: str) -> str:
    """Cursor and Copilot CLI run Claude Code's hooks too, and Codex its plugins. VS Code runs Copilot's as well."""
    if name not in ("claude", "copilot"):
        return name
    if "cursor_version" in payload:
        return "cursor"
    # Copilot CLI dates each event, and Claude Code none. If it ever does, it still names its session to the hook.
    # COPILOT_CLI=1 alone would not do: whatever is started from Copilot's shell inherits it.
    if "timestamp" in payload and os.environ.get("CLAUDE_CODE_SESSION_ID", "") != payload.get("session_id"):
        return "copilot" if os.environ.get("COPILOT_CLI") else UNKNOWN
    return "codex" if os.environ.get("PLUGIN_ROOT") and "model" in payload else name
