"""OpenCode stores a command as its filled-in template. This finds what was typed, in sessions that no shim marked."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memory_skills.hosts import _common as common
from memory_skills.store.files import decode, read_json
from memory_skills.text.cleaning import text_of

_SLOT = r"(\$ARGUMENTS|\$\d+|!`[^`]+`)"  # the arguments, one of them, or a shell command's output
_MIN_FIXED_CHARS = 20  # a shorter template may fit a prompt by chance
# Enough of the built-in /init and /review to know them by.
_BUILT_IN = (
    "Create or update `AGENTS.md` for this repository.!`…`(honor these):$ARGUMENTS## How to investigate!`…`",
    "You are a code reviewer. Your job is to review code changes!`…`Input:$ARGUMENTS---!`…`",
)


def templates_in(folders: Iterable[Path]) -> list[str]:
    """The commands that these folders of settings define today, longest first, since one may begin as another does."""
    found = list(_BUILT_IN)
    for folder in folders:
        with suppress(OSError, ValueError):
            for path in (*folder.glob("command/**/*.md"), *folder.glob("commands/**/*.md")):
                found.append(re.sub(r"(?s)\A---\r?\n.*?\n---", "", decode(path.read_bytes())))
            for settings in (folder / "opencode.json", folder.parent / "opencode.json"):
                commands = common.at(read_json(settings), "command")
                found += [text_of(common.at(commands, name).get("template")) for name in commands]
    return sorted((each for each in found if len(re.sub(_SLOT, "", each).strip()) >= _MIN_FIXED_CHARS), key=len)[::-1]


def without_template(prompt: str, templates: list[str]) -> str:
    found = (_arguments(prompt.strip(), template) for template in templates)
    return next((arguments for arguments in found if arguments is not None), prompt)


def _arguments(prompt: str, template: str) -> str | None:
    """None unless the prompt is this template, filled in."""
    # Arguments that have no slot are appended.
    opening, *pieces = re.split(
        _SLOT, template if re.search(r"\$(?:ARGUMENTS|\d)", template) else f"{template}$ARGUMENTS"
    )
    if not prompt.startswith(opening.strip()):
        return None
    rest = prompt.removeprefix(opening.strip())
    values: dict[str, str] = {}
    unread: list[str] = []
    for slot, fixed in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        unread.append(slot)
        if fixed:
            value, separator, rest = rest.partition(fixed)
            if not separator:
                return None
            values.setdefault(" ".join(unread), value.strip())
            unread = []
    if rest.strip() and not unread:
        return None
    values.setdefault(" ".join(unread), rest.strip())
    # Next to a command's output, there is no telling where the arguments begin.
    typed = {slots: value for slots, value in values.items() if slots and "!`" not in slots}
    return typed.get("$ARGUMENTS") or " ".join(typed[slots] for slots in sorted(typed)).strip()
