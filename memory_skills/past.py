"""The sessions that the hosts have kept of this project."""

from collections.abc import Iterator
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, Transcript, host_named
from memory_skills.store.git import project_git
from memory_skills.store.layout import Layout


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
