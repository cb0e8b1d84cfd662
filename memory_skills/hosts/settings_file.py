"""Adding our hooks to a host's JSON settings, and taking them out, with everything else left as it is."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.store.files import Json, decode, read_bytes, write_atomically

_TIMEOUT_SECONDS = 10


def hook_command(host: str) -> str:
    """By absolute path, so that no virtualenv need be on PATH, and harmless once memskills is gone."""
    script = shutil.which("memskills", path=sysconfig.get_path("scripts"))
    program = [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "memory_skills"]
    return f"{shlex.join([*program, 'hook', host])} || exit 0"


def own_commands(path: Path, host: str) -> dict[str, str]:
    groups = [(event, group) for event, groups in _read(path).get("hooks", {}).items() for group in groups]
    return {
        event: hook["command"] for event, group in groups for hook in group.get("hooks", []) if _is_ours(hook, host)
    }


def add_hooks(path: Path, host: str, events: dict[str, str]) -> list[str]:
    settings, changed = _read(path), []
    hook = {"type": "command", "command": hook_command(host), "timeout": _TIMEOUT_SECONDS}
    for event, matcher in events.items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        ours = [entry for group in groups for entry in group.get("hooks", []) if _is_ours(entry, host)]
        if not ours:
            groups.append(({"matcher": matcher} if matcher else {}) | {"hooks": [hook]})
        if not ours or ours[0]["command"] != hook["command"]:
            changed.append(event)
        for entry in ours:
            entry["command"] = hook["command"]
    if not changed:
        return []
    _write(path, settings)
    return [f"Set hooks in {path}: {', '.join(changed)}"]


def remove_hooks(path: Path, host: str) -> list[str]:
    if not own_commands(path, host):
        return []
    settings = _read(path)
    for event, groups in list(settings["hooks"].items()):
        for group in [group for group in groups if any(_is_ours(hook, host) for hook in group.get("hooks", []))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook, host)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del settings["hooks"][event]
    if not settings["hooks"]:
        del settings["hooks"]
    if settings or path.is_symlink():
        _write(path, settings)
    else:
        path.unlink()
    return [f"Removed the hooks from {path}"]


def _is_ours(hook: Json, host: str) -> bool:
    return (
        re.search(rf"(?i)(?:memskills(?:\.exe)?'?|memory_skills) hook {host}\b", str(hook.get("command"))) is not None
    )


def _read(path: Path) -> Json:
    try:
        settings = json.loads(decode(read_bytes(path)).strip() or "{}")
    except ValueError as error:
        raise MemskillsError(f"{path} is not valid JSON: {error}. Mend it and try again; it was not changed.") from None
    if not _is_well_shaped(settings):
        raise MemskillsError(
            f'{path} does not have the usual shape of "hooks". Mend it and try again; it was not changed.'
        )
    return dict(settings)


def _is_well_shaped(settings: object) -> bool:
    def is_list_of_objects(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(item, dict) for item in value)

    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    return isinstance(hooks, dict) and all(
        is_list_of_objects(groups) and all(is_list_of_objects(group.get("hooks", [])) for group in groups)
        for groups in hooks.values()
    )


def _write(path: Path, settings: Json) -> None:
    before = decode(read_bytes(path))
    indent = re.search(r'(?m)^([ \t]+)"', before)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    # Dotfile managers link the settings; the link must stay one.
    write_atomically(path.resolve(), text.replace("\n", "\r\n" if "\r\n" in before else "\n").encode(), private=False)
