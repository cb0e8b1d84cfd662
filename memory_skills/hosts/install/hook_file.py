"""A file of hooks that is ours alone, with a command for each shell, as Copilot CLI has them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memory_skills.hosts._common import at, objects
from memory_skills.hosts.install.parts import hook_command, is_hook_command, powershell_command
from memory_skills.hosts.install.settings_file import SettingsFile, remove_file
from memory_skills.store.files import Json, read_bytes, write_atomically

_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class HookFile:
    path: Path
    host: str
    events: Mapping[str, str]  # each with the matcher that limits it

    def installed(self) -> dict[str, str]:
        return {event: entry["bash"] for event, entry in self._entries().items()}

    def is_outdated(self) -> bool:
        return any(entry.get("matcher", "") != self.events.get(event, "") for event, entry in self._entries().items())

    def add(self) -> None:
        commands = {"bash": hook_command(self.host), "powershell": powershell_command(self.host)}
        entry = {"type": "command", **commands, "timeoutSec": _TIMEOUT_SECONDS}
        hooks = {event: [entry | ({"matcher": tools} if tools else {})] for event, tools in self.events.items()}
        content = (json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n").encode()
        if read_bytes(self.path) != content:
            write_atomically(self.path, content, private=False)

    def remove(self) -> None:
        remove_file(self.path)

    def _entries(self) -> dict[str, Json]:
        hooks = at(SettingsFile(self.path).read(), "hooks")
        entries = ((event, entry) for event, listed in hooks.items() for entry in objects(listed))
        return {event: entry for event, entry in entries if is_hook_command(entry.get("bash"), self.host)}
