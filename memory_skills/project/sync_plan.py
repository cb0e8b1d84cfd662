"""Which of the two stores `memskills sync` sends, and to which remote."""

import re
from dataclasses import dataclass
from pathlib import Path

from memory_skills.edit.arguments import NO_USER_STORE
from memory_skills.edit.sync import as_remote
from memory_skills.errors import MemskillsError
from memory_skills.project.opening import find_memory
from memory_skills.store.git import project_git
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.team.remote import remote_of


@dataclass(frozen=True)
class SyncStep:
    scope: str
    folder: Path  # where its memory is opened
    url: str | None  # None for the remote that it remembers
    is_new_remote: bool


@dataclass(frozen=True)
class SyncPlan:
    steps: list[SyncStep]
    leaves_user_out: bool  # for want of a remote


def plan_sync(folder: Path, url: str | None, *, only_user: bool, only_project: bool) -> SyncPlan:
    project, user, steps = find_memory(folder), user_layout(), []
    if only_user and not user.exists():
        raise MemskillsError(NO_USER_STORE)
    could_send_user = user.exists() and not only_project
    wants_user = only_user or (could_send_user and bool(remote_of(user)))
    wants_project = only_project or (
        not only_user and not project.is_user_store and bool(url or remote_of(project) or not wants_user)
    )
    if wants_project:
        if url and not only_project:
            _check_not_the_codes_remote(project, url)
        steps.append(_step("project", folder, project, url))
    if wants_user or project.is_user_store:
        steps.append(_step("user", user.root, user, url if only_user else None))
    return SyncPlan(steps, could_send_user and not wants_user)


def _step(scope: str, folder: Path, layout: Layout, url: str | None) -> SyncStep:
    return SyncStep(scope, folder, url, bool(url and as_remote(url) != remote_of(layout)))


def _check_not_the_codes_remote(layout: Layout, url: str) -> None:
    def place(remote: str) -> str:
        bare = re.sub(r"^[^/]*@|(?:\.git)?/*$", "", re.sub(r"^\w+://", "", as_remote(remote)))
        return bare.replace(":", "/").casefold()

    own = [
        line.partition(" ")[2]
        for line in project_git(layout.checkout, "config", "--get-regexp", r"^remote\..*url$").splitlines()
    ]
    if place(url) in map(place, own) and as_remote(url) != remote_of(layout):
        raise MemskillsError(
            "That remote holds this project's code, and `sync` sends personal facts too. For a team, use "
            "`memskills init --share`. If you alone can read it: memskills sync --project URL"
        )
