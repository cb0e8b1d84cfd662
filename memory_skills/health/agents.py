"""The agents of a project: whether each has hooks, can run them, and when it last did."""

import shlex
import shutil
from dataclasses import dataclass
from datetime import datetime

from memory_skills.errors import MemskillsError
from memory_skills.health.switches import switches_against
from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install.agents import hook_commands
from memory_skills.store import reports
from memory_skills.store.layout import Layout
from memory_skills.store.settings import saved_settings


@dataclass(frozen=True)
class Agent:
    name: str
    commands: dict[str, str]  # by event; none if it comes through the plugin
    is_missing: bool  # `init` gave it hooks, and they are gone
    broken: str  # why its settings cannot be read

    @property
    def problems(self) -> list[str]:
        """Those that show without firing a hook."""
        title = title_of(self.name)
        if self.broken:
            return [self.broken]
        if self.is_missing:
            return [f"The hooks for {title} are missing. Run `memskills init`."]
        gone = sorted(filter(None, map(_missing_program, self.commands.values())))
        return [f"The hooks for {title} call {program}, which is gone. Run `memskills init`." for program in gone[:1]]


def installed_agents(layout: Layout) -> list[Agent]:
    """Those that have hooks here, or should."""
    saved, agents = saved_settings(layout).get("hosts", []), []
    for name in HOSTS:
        try:
            commands, broken = hook_commands(host_named(name), layout), ""
        except MemskillsError as error:
            commands, broken = {}, str(error)
        if commands or broken or name in saved:
            agents.append(Agent(name, commands, name in saved and not commands, broken))
    return agents


def last_calls(layout: Layout, agents: list[Agent]) -> dict[str, str]:
    """ISO 8601, or empty for one that has never called. With the plugin, an agent calls without being installed."""
    times = {
        name or "other": datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
        for name, seconds in sorted(reports.last_calls(layout).items())
    }
    return {agent.name: "" for agent in agents if agent.commands or agent.is_missing} | times


def skipped_hooks(layout: Layout, agents: list[Agent]) -> list[str]:
    names = [name for name in last_calls(layout, agents) if name in HOSTS]
    return [problem for name in names for problem in switches_against(name, layout.checkout)]


def title_of(name: str) -> str:
    return host_named(name).TITLE if name in HOSTS else "Another agent"


def _missing_program(command: str) -> str:
    """As after a virtualenv was moved. A command that the user has wrapped is left to the trial."""
    try:
        program = shlex.split(command)[0]
    except (ValueError, IndexError):
        return ""
    is_plain_path = "/" in program and not set(program) & set("$~=`")
    return program if is_plain_path and not shutil.which(program) else ""
