"""The sessions that the hosts have kept of this project."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memory_skills.capture.record import unrecorded
from memory_skills.capture.transcripts import read_turns
from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, Transcript, host_named
from memory_skills.store.git import project_git
from memory_skills.store.journal import Message
from memory_skills.store.layout import Layout


@dataclass
class Past:
    sessions: Counter[str] = field(default_factory=Counter)  # by host
    messages: list[Message] = field(default_factory=list)  # all of those sessions'
    fresh: list[Message] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_past(layout: Layout) -> Past:
    past = Past()
    for host, transcript in past_sessions(layout, past.problems):
        try:
            reading = read_turns(transcript.read(), transcript.name)
        except (MemskillsError, OSError, ValueError) as error:
            past.problems.append(f"{transcript.name}: {error}")
            continue
        past.problems += reading.problems
        messages = [message for message in reading.messages if isinstance(message, Message)]
        if fresh := unrecorded(layout, messages):
            past.sessions[host] += 1
            past.messages += messages
            past.fresh += fresh
    return past


def past_sessions(layout: Layout, problems: list[str]) -> Iterator[tuple[str, Transcript]]:
    """Each with its host's title. One host's unreadable records do not hide another's."""
    listed = project_git(layout.root, "worktree", "list", "--porcelain").splitlines() if layout.git_dir else []
    worktrees = [Path(line.removeprefix("worktree ")).resolve() for line in listed if line.startswith("worktree ")]
    projects = list(dict.fromkeys([layout.root, *(worktrees if layout.root in worktrees else [])]))
    for host in map(host_named, HOSTS):
        try:
            yield from ((host.TITLE, transcript) for transcript in host.transcripts(projects))
        except (MemskillsError, OSError, ValueError) as error:
            problems.append(f"{host.TITLE}: {error}")
