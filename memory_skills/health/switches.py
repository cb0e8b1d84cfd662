"""Settings with which an agent skips hooks that are installed and sound. It gives no sign of that itself."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hosts import host_named
from memory_skills.hosts.install.program import is_hook_command
from memory_skills.hosts.install.settings_file import SettingsFile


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
    "gemini": _gemini,
    "opencode": _opencode,
    "openclaw": _openclaw,
}
