"""The coding agents that memskills plugs into: one module each, with the functions of `Host`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple, Protocol
from memory_skills.store.files import Json
from memory_skills.store.layout import Layout

HOSTS = ("claude",)

START, PROMPT, REPLY, COMMAND_FAILED, COMMAND_WORKED, BOUNDARY = (
    "start",
    "prompt",
    "reply",
    "failed",
    "worked",
    "boundary",
)


class Event(NamedTuple):
    kind: str
    session: str
    folder: str
    text: str = ""  # the prompt, the reply or the command
    output: str = ""  # of a failed command
    keeps_context: bool = False  # at a start: whether the model still has what was sent before
    is_headless: bool = False  # no person is there to see a notice or to approve
    time: str = ""  # in a transcript


class Host(Protocol):
    TITLE: str

    def read_event(self, payload: Json) -> Event | None:
        """None for an event that is of no interest."""

    def write_reply(self, payload: Json, context: str, notice: str) -> Json:
        """`context` is for the model and `notice` for the user. Either may be empty."""

    def is_present(self, layout: Layout) -> bool: ...

    def hook_commands(self, layout: Layout) -> dict[str, str]:
        """Our installed command for each of the host's events."""

    def sample_events(self, folder: Path, prompt: str) -> dict[str, Json]:
        """A payload for each event that should have a hook, in the order of a session."""

    def install(self, layout: Layout) -> list[str]:
        """Returns a line for each thing that it changed."""

    def uninstall(self, layout: Layout) -> list[str]: ...

    def is_transcript(self, rows: list[Json]) -> bool: ...

    def read_transcript(self, rows: list[Json]) -> Iterator[Event]:
        """The events that the hooks would have seen."""


def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise MemskillsError(f"Unknown host {name!r}. Choose one of: {', '.join(HOSTS)}.")
    __import__(f"{__name__}.{name}")
    host: Host = sys.modules[f"{__name__}.{name}"]
    return host
