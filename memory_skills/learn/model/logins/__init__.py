"""One call to a light model on an agent's own login: no tools, hooks, attachments or saved session.

The user's own program makes the call, so no token is handled here. Gemini CLI is missing because it saves every
session.
"""

import re
import tempfile
from pathlib import Path
from typing import Protocol

from memory_skills.errors import EngineError
from memory_skills.hosts import LOGINS, host_named
from memory_skills.learn.model.logins import claude, codex, opencode
from memory_skills.learn.model.logins.child import Child, find_program
from memory_skills.learn.model.replies import Reply, Request


class _Client(Protocol):
    def runs_on(self, program: str) -> bool:
        """Whether this version of the program can be called cleanly."""

    def reaches(self, provider: str) -> bool:
        """Whether a call from outside any project would get to this provider, or with none to the user's default."""

    def ask(self, child: Child, provider: str, model: str, request: Request) -> Reply: ...


_CLIENTS: dict[str, _Client] = {"claude": claude, "codex": codex, "opencode": opencode}
# It goes on a command line, which on Windows a shell may read.
_MODEL = re.compile(r"\w[\w.-]*/[\w.:/@+~-]+")
_OTHER = "choose another engine: memskills init --model NAME"


def installed_logins() -> list[str]:
    return [host for host in LOGINS if (program := find_program(host)) and _CLIENTS[host].runs_on(program)]


def has_login(host: str, model: str) -> bool:
    """`model` is the session's "provider/model", or empty. Whether the user is signed in shows only in a call."""
    return not obstacle_to(host, model)


def ask_login(host: str, model: str, timeout: float, request: Request) -> Reply:
    if obstacle := obstacle_to(host, model):
        raise EngineError(obstacle)
    provider, _, name = model.partition("/")
    # An empty folder, so that no project's settings or files apply.
    with tempfile.TemporaryDirectory(prefix="memskills-", ignore_cleanup_errors=True) as folder:
        return _CLIENTS[host].ask(Child(host, Path(folder), timeout), provider, name, request)


def obstacle_to(host: str, model: str) -> str:
    """Why no call can be made, or nothing."""
    if host not in _CLIENTS:
        return f"The login of {host or 'an unknown agent'} cannot be used. To learn with a model, {_OTHER}"
    client, title, program = _CLIENTS[host], host_named(host).TITLE, find_program(host)
    if not program:
        return f"The {host} command is not on PATH. Install {title}, or {_OTHER}"
    if obstacle := version_obstacle(host):
        return obstacle
    is_readable = host == "claude" or not model or _MODEL.fullmatch(model)
    if not (is_readable and client.reaches(model.partition("/")[0])):
        return f"Your own {title} settings lack the provider of {model or 'a default model'}. Add it there, or {_OTHER}"
    return ""


def version_obstacle(host: str) -> str:
    if not (program := find_program(host)) or _CLIENTS[host].runs_on(program):
        return ""
    fault = "cannot be called without its plugins and without saving the call as a session"
    return f"This version of {host_named(host).TITLE} {fault}. To learn with a model, {_OTHER}"
