"""Which files a tool has read or changed. Most such calls end here, so it imports next to nothing."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_skills.lean import NamedTuple
from memory_skills.recall.code.notes import is_checked, keys_for, look_up
from memory_skills.store.files import Json, read_json
from memory_skills.store.layout import Layout
from memory_skills.store.locating import locate

_EVENTS = ("posttooluse", "aftertool", "tool", "command")  # the last two come from the shims
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
_SHELLS = ("Bash", "PowerShell", "Shell", "run_shell_command")
_PATCH_MARKS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")
_MAX_FILES = 20


class Opened(NamedTuple):
    session: str  # a subagent has its own, since it has its own context
    folder: str
    paths: list[str]
    is_all: bool  # nothing else about the call is of interest


def read_opened(payload: Json, host_name: str) -> Opened | None:
    """The hosts differ only in the names of their fields."""
    if str(payload.get("hook_event_name") or payload.get("event")).lower() not in _EVENTS:
        return None
    tool, arguments = payload.get("tool_name"), payload.get("tool_input")
    arguments = arguments if isinstance(arguments, dict) else {"input": arguments}  # a patch may come as it is
    folder = _folder(payload, host_name)
    start, command = _text(payload, "cwd") or folder, _text(arguments, "command") or _text(payload, "text")
    if tool in _SHELLS or payload.get("event") == "command":
        from memory_skills.hook.shell import files_of, workdir_of

        workdir = _text(arguments, "workdir", "dir_path", "working_directory") or workdir_of(payload)
        paths, is_all = files_of(command, os.path.join(start, workdir))
        paths += _patched(command, os.path.join(start, workdir))
    else:
        paths, is_all = _patched(_text(arguments, "patchText", "patch", "input") or command, start), True
        paths += [os.path.join(start, path) for path in [_text(arguments, *_PATH_KEYS)] if path]
        if not paths:
            return None
    session = str(payload.get("conversation_id") or payload.get("session_id") or payload.get("session") or "default")
    if agent := payload.get("agent_id"):
        session, is_all = f"{session}/{agent}", True
    return Opened(session, folder, paths[:_MAX_FILES], is_all)


def has_news(opened: Opened) -> bool:
    """Whether there may be a fact about these files that the session has not had."""
    if not opened.paths or not (layout := locate(Path(opened.folder))).exists():
        return False
    if not is_checked(layout):
        return True
    ids = {each for ids in look_up(layout, keys_of(layout, opened.paths)).values() for each in ids}
    return bool(ids and ids.difference(read_json(layout.session_file(opened.session)).get("sent", ())))


def keys_of(layout: Layout, paths: list[str] | tuple[str, ...]) -> list[str]:
    return keys_for(name for path in paths for name in _names(layout, path))


def _names(layout: Layout, path: str) -> Iterator[str]:
    """From the top of its checkout, which may be another worktree. None for a file of another project."""
    if "\0" in path:
        return
    top, real = os.path.join(layout.checkout, ""), os.path.realpath(path)
    folder = os.path.dirname(real)
    while folder.startswith(top) and folder != os.path.dirname(folder) and not os.path.exists(f"{folder}/.git"):
        folder = os.path.dirname(folder)
    if os.path.join(folder, "") != top:
        if (own := locate(Path(real).parent)).state != layout.state:
            return
        top = os.path.join(own.checkout, "")
    for form in dict.fromkeys([real, os.path.normpath(path)]):  # a fact may know a link by either name
        if form.startswith(top):
            yield form.removeprefix(top).replace(os.sep, "/")


def _folder(payload: Json, host_name: str) -> str:
    if isinstance(roots := payload.get("workspace_roots"), list) and roots and isinstance(root := roots[0], str):
        return root[1:] if root[:1] + root[2:3] == "/:" else root
    is_claude = host_name == "claude" and not os.environ.get("PLUGIN_ROOT")
    return (is_claude and os.environ.get("CLAUDE_PROJECT_DIR")) or _text(payload, "cwd", "folder")


def _patched(patch: str, folder: str) -> list[str]:
    lines = patch.splitlines() if "*** Begin Patch" in patch else []
    return [os.path.join(folder, line.partition(": ")[2].strip()) for line in lines if line.startswith(_PATCH_MARKS)]


def _text(fields: Json, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")
