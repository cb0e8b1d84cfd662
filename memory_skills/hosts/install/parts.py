"""What is installed into a host, and where: hooks, one entry of its settings, a JavaScript shim."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from memory_skills.bundled import template_path
from memory_skills.hosts.install.settings_file import SettingsFile, remove_file
from memory_skills.store.files import Json, decode, read_bytes, write_atomically
from memory_skills.store.git import is_tracked
from memory_skills.store.layout import is_own_folder

ANY_EVENT = "*"
IS_WINDOWS = sys.platform == "win32"


class Part(Protocol):
    @property
    def path(self) -> Path: ...

    def installed(self) -> dict[str, str]:
        """The shell command for each event, as far as it has any. Empty if the part is not there."""

    def is_outdated(self) -> bool:
        """Whether it is there as an earlier release wrote it, and so misses events."""

    def add(self) -> None: ...

    def remove(self) -> None: ...


@dataclass(frozen=True)
class Hooks:
    """Commands under "hooks", in groups as Claude Code has them, or `is_flat` as Cursor has."""

    path: Path
    host: str
    events: Mapping[str, str]  # each with the matcher that limits it
    timeout: int = 10
    is_flat: bool = False
    longest: Mapping[str, int] = field(default_factory=dict)  # for the events whose timeout the host limits

    def installed(self) -> dict[str, str]:
        hooks = self._hooks(SettingsFile(self.path).read())
        return {event: entry["command"] for event, groups in hooks.items() for entry in self._ours(groups)}

    def is_outdated(self) -> bool:
        hooks = self._hooks(SettingsFile(self.path).read())
        return any(
            _is_narrower(group, matcher)
            for event, matcher in self.events.items()
            for group in hooks.get(event, [])
            if matcher and self._ours([group])
        )

    def add(self) -> None:
        entry = {"command": hook_command(self.host), "timeout": self.timeout}
        with SettingsFile(self.path).editing() as settings:
            if self.is_flat:
                settings.setdefault("version", 1)
            hooks = settings["hooks"] = self._hooks(settings)
            for event, matcher in self.events.items():
                if matcher:
                    self._leave_narrower_groups(hooks.get(event, []), matcher)
                # At the end, because Codex knows an approved hook by its place.
                if not self._ours(groups := hooks.setdefault(event, [])):
                    group = entry if self.is_flat else {"hooks": [{"type": "command", **entry}]}
                    groups.append(({"matcher": matcher} if matcher else {}) | group)
                for ours in self._ours(groups):
                    ours["command"] = entry["command"]
                    if event in self.longest and ours.get("timeout") == self.timeout:
                        ours["timeout"] = self.longest[event]
                for group in groups:
                    # A group that also holds someone else's hook keeps its matcher.
                    if matcher and self._without_ours(group) is None:
                        group["matcher"] = matcher

    def remove(self) -> None:
        with SettingsFile(self.path).editing() as settings:
            hooks = self._hooks(settings)
            for event in [event for event, groups in hooks.items() if self._ours(groups)]:
                hooks[event] = [kept for group in hooks[event] if (kept := self._without_ours(group)) is not None]
                if not hooks[event]:
                    del hooks[event]
            if not hooks:
                del settings["hooks"]
            if self.is_flat and settings == {"version": 1}:
                settings.clear()

    def _leave_narrower_groups(self, groups: list[Json], matcher: str) -> None:
        """Someone else's hook beside ours must not be called for more tools than before."""
        for place, group in enumerate(groups):
            if _is_narrower(group, matcher) and (theirs := self._without_ours(group)):
                groups[place] = theirs

    def _ours(self, groups: list[Json]) -> list[Json]:
        entries = (entry for group in groups for entry in group.get("hooks", [group]))
        return [entry for entry in entries if is_hook_command(entry.get("command"), self.host)]

    def _without_ours(self, group: Json) -> Json | None:
        ours = self._ours([group])
        theirs = [entry for entry in group.get("hooks", []) if entry not in ours]
        return group if not ours else group | {"hooks": theirs} if theirs else None

    def _hooks(self, settings: Json) -> Json:
        def are_objects(value: object) -> bool:
            return isinstance(value, list) and all(isinstance(item, dict) for item in value)

        hooks = settings.get("hooks", {})
        if not isinstance(hooks, dict) or not all(
            are_objects(groups) and all(are_objects(group.get("hooks", [])) for group in groups)
            for groups in hooks.values()
        ):
            raise SettingsFile(self.path).refusal('does not have the usual shape of "hooks"')
        return hooks


@dataclass(frozen=True)
class Entry:
    """A value under some keys; with `is_listed`, one item of the list there."""

    path: Path
    keys: tuple[str, ...]
    value: object
    is_listed: bool = False
    is_json5: bool = False

    def installed(self) -> dict[str, str]:
        found = self._tables(self._file.read())[-1].get(self.keys[-1])
        if self.is_listed and not isinstance(found, list | None):
            raise self._file.refusal(f'has no list under "{".".join(self.keys)}"')
        is_there = found is not None and (not self.is_listed or self.value in found)
        return {"": ""} if is_there else {}

    def is_outdated(self) -> bool:
        return False

    def add(self) -> None:
        with self._file.editing() as settings:
            table, key = self._tables(settings)[-1], self.keys[-1]
            if self.is_listed:
                table[key] = list(dict.fromkeys([*table.get(key, []), self.value]))
            elif isinstance(self.value, dict) and isinstance(table.get(key), dict):
                # What the user added to our entry stays.
                table[key].update({name: value for name, value in self.value.items() if table[key].get(name) != value})
            else:
                table[key] = self.value

    def remove(self) -> None:
        with self._file.editing() as settings:
            tables, last = self._tables(settings), self.keys[-1]
            if self.is_listed:
                tables[-1][last].remove(self.value)
            if not (self.is_listed and tables[-1][last]):
                del tables[-1][last]
            for table, key in reversed(list(zip(tables[:-1], self.keys, strict=False))):
                if not table[key]:
                    del table[key]

    @property
    def _file(self) -> SettingsFile:
        return SettingsFile(self.path, self.is_json5)

    def _tables(self, settings: Json) -> list[Json]:
        tables = [settings]
        for key in self.keys[:-1]:
            tables[-1].setdefault(key, {})
            if not isinstance(tables[-1][key], dict):
                raise self._file.refusal(f'has no object under "{key}"')
            tables.append(tables[-1][key])
        return tables


@dataclass(frozen=True)
class Shim:
    """A plugin of ours, made from `templates/shims`, with the files that have to stand beside it."""

    path: Path
    host: str
    beside: Mapping[str, Json] = field(default_factory=dict)

    def installed(self) -> dict[str, str]:
        found = re.search(r"(?m)^const MEMSKILLS = (\[.*\]);", decode(read_bytes(self.path)))
        return {ANY_EVENT: shlex.join(json.loads(found[1]))} if found else {}

    def is_outdated(self) -> bool:
        text = decode(read_bytes(self.path)).replace("\r\n", "\n")
        return bool(text) and _template(self.host) not in text

    def add(self) -> None:
        caller, plugin = _template("call"), _template(self.host)
        text = caller.replace('["memskills"]', json.dumps([*program(), "hook", self.host])) + "\n" + plugin
        for name, content in {self.path.name: text, **{k: json.dumps(v) for k, v in self.beside.items()}}.items():
            if read_bytes(self.path.with_name(name)) != content.encode():
                write_atomically(self.path.with_name(name), content.encode(), private=False)

    def remove(self) -> None:
        for name in (*self.beside, self.path.name):
            remove_file(self.path.with_name(name))


def _is_narrower(group: Json, matcher: str) -> bool:
    tools = set(str(group.get("matcher") or "*").split("|"))
    return tools.isdisjoint(("*", ".*")) and not tools.issuperset(matcher.split("|"))


def _template(name: str) -> str:
    return template_path(f"shims/{name}.js").read_text("utf-8")


def program() -> list[str]:
    """By absolute path, so that no virtualenv need be on PATH."""
    script = shutil.which("memskills", path=sysconfig.get_path("scripts"))
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "memory_skills"]


def hook_command(host: str) -> str:
    """Harmless once memskills is gone: to Gemini CLI, a command that is not found blocks the prompt."""
    return powershell_command(host) if IS_WINDOWS else f"{shlex.join([*program(), 'hook', host])} || exit 0"


def powershell_command(host: str) -> str:
    """It means the same in PowerShell 5.1 and 7 and in Git Bash, since one settings file may be run by any of them.

    The program has to come first, for Cursor pipes the event into it. 5.1 has no `||`.
    """
    return f"{' '.join(map(_word, [*program(), 'hook', host]))} ; exit 0"


def _word(text: str) -> str:
    """The quotes open inside the word: PowerShell takes a word that begins with one for a string, not a program."""
    rest = re.sub(r"^[A-Za-z0-9_./:-]*(?:/|$)", "", text)
    # To PowerShell, curly apostrophes are quotes too.
    pieces = re.sub("(['\u2018-\u201b]+)|[^'\u2018-\u201b]+", lambda m: f'"{m[0]}"' if m[1] else f"'{m[0]}'", rest)
    return text.removesuffix(rest) + pieces


def merge_command() -> str:
    """Once memskills is gone, git's own merge takes over. git runs this in its own sh on Windows too."""
    return f"{shlex.join([*program(), 'merge-driver']).replace('%', '%%')} %O %A %B || git merge-file %A %O %B"


def is_hook_command(command: object, host: str) -> bool:
    return re.search(rf"(?i)(?:memskills(?:\.exe)?'?|memory_skills) hook {host}\b", str(command)) is not None


@dataclass(frozen=True)
class Place:
    """A host describes its parts through this, and so need not import them on the hook's path."""

    project: Path | None  # None for the user's settings
    avoids_tracked: bool = True

    Hooks = Hooks
    Entry = Entry
    Shim = Shim

    def file(self, in_project: str, of_user: Path) -> Path:
        """The user's own where the project's is tracked."""
        if self.project is None or not is_own_folder(self.project, (path := self.project / in_project).parent):
            return of_user
        # Asked from inside the folder, git also answers for a submodule, and for the target of a symlink.
        is_theirs = self.avoids_tracked and path.parent.is_dir() and is_tracked(path.parent, f":(icase){path.name}")
        return of_user if is_theirs else path

    def mcp_server(self, *arguments: str) -> Json:
        command, *options = program()
        return {"command": command, "args": [*options, "mcp", *arguments]}
