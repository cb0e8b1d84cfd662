"""The agents of a project: whether each has hooks, can run them, and when it last did."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hosts import HOSTS, host_named
from memory_skills.hosts.install.agents import hook_commands
from memory_skills.hosts.install.parts import is_hook_command
from memory_skills.hosts.install.settings_file import SettingsFile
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
    if layout.is_of_app_user:  # the developer's agents never serve it
        return []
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


def advice_for(name: str) -> str:
    """What the user has to do in the agent before it runs the hooks, if anything."""
    return host_named(name).ADVICE if name in HOSTS else ""


def _missing_program(command: str) -> str:
    """As after a virtualenv was moved. A command that the user has wrapped is left to the trial."""
    try:
        program = shlex.split(command)[0]
    except (ValueError, IndexError):
        return ""
    is_plain_path = "/" in program and not set(program) & set("$~=`")
    return program if is_plain_path and not shutil.which(program) else ""


def switches_against(name: str, project: Path) -> list[str]:
    """Each with its fix."""
    host = host_named(name)
    found = _SWITCHES[name](project, host.user_folder()) if name in _SWITCHES else ()
    return [f"{host.TITLE} skips the hooks of memskills, because {cause}. Change that setting." for cause in found]


def _claude(project: Path, user: Path) -> Iterator[str]:
    folder = _system_folder("/etc/claude-code", "ClaudeCode", "C:/Program Files/ClaudeCode")
    managed = [*sorted(folder.glob("managed-settings.d/*.json"), reverse=True), folder / "managed-settings.json"]
    own = [project / ".claude/settings.local.json", project / ".claude/settings.json", user / "settings.json"]
    yield from _set_to(True, "disableAllHooks", managed + own)
    yield from _set_to(True, "allowManagedHooksOnly", managed)


def _codex(project: Path, user: Path) -> Iterator[str]:
    files = [Path("/etc/codex/requirements.toml"), project / ".codex/config.toml", user / "config.toml"]
    has_new_name = any(_values("features.hooks", files))
    yield from _set_to(False, "features.hooks" if has_new_name else "features.codex_hooks", files)


def _copilot(project: Path, user: Path) -> Iterator[str]:
    own = [project / ".github/copilot" / name for name in ("settings.local.json", "settings.json")]
    yield from _set_to(True, "disableAllHooks", [*own, user / "settings.json"])


def _gemini(project: Path, user: Path) -> Iterator[str]:
    folder = _system_folder("/etc/gemini-cli", "GeminiCli", "C:/ProgramData/gemini-cli")
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or folder / "settings.json")
    files = [system, project / ".gemini/settings.json", user / "settings.json", folder / "system-defaults.json"]
    yield from _set_to(False, "hooksConfig.enabled", files)
    for path, commands in _values("hooksConfig.disabled", files):
        if isinstance(commands, list) and any(is_hook_command(command, "gemini") for command in commands):
            yield f"hooksConfig.disabled names them in {path}"


def _opencode(project: Path, user: Path) -> Iterator[str]:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield "OPENCODE_PURE is set in the environment"


def _openclaw(project: Path, user: Path) -> Iterator[str]:
    files = [Path(os.environ.get("OPENCLAW_CONFIG_PATH") or user / "openclaw.json")]
    for key in ("enabled", "entries.memskills.enabled", "entries.memskills.hooks.allowConversationAccess"):
        yield from _set_to(False, f"plugins.{key}", files)
    for key, is_refusal, fault in (("plugins.deny", True, "names it"), ("plugins.allow", False, "leaves it out")):
        for path, names in _values(key, files):
            if isinstance(names, list) and names and ("memskills" in names) == is_refusal:
                yield f"{key} {fault} in {path}"


def _set_to(value: bool, key: str, files: list[Path]) -> Iterator[str]:
    """The first file that has the key decides."""
    path, found = next(_values(key, files), (None, None))
    if found is value:
        yield f"{key} is {str(value).lower()} in {path}"


def _values(key: str, files: list[Path]) -> Iterator[tuple[Path, object]]:
    for path in files:
        found: object = None
        with suppress(MemskillsError, OSError):  # the agent cannot read such a file either
            found = SettingsFile(path, is_json5=True).read()
        for part in key.split("."):
            found = found.get(part) if isinstance(found, dict) else None
        if found is not None:
            yield path, found


def _system_folder(linux: str, mac: str, windows: str) -> Path:
    return Path({"darwin": f"/Library/Application Support/{mac}", "win32": windows}.get(sys.platform, linux))


_SWITCHES: dict[str, Callable[[Path, Path], Iterator[str]]] = {
    "claude": _claude,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "opencode": _opencode,
    "openclaw": _openclaw,
}
