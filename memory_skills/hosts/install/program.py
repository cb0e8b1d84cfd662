"""The command by which a host calls memskills."""

import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path


def program() -> list[str]:
    """By absolute path, so that no virtualenv need be on PATH."""
    script = shutil.which("memskills", path=sysconfig.get_path("scripts"))
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "memory_skills"]


def hook_command(host: str) -> str:
    """Harmless once memskills is gone: to Gemini CLI, a command that is not found blocks the prompt."""
    return f"{shlex.join([*program(), 'hook', host])} || exit 0"


def merge_command() -> str:
    """Once memskills is gone, git's own merge takes over."""
    return f"{shlex.join([*program(), 'merge-driver'])} %O %A %B || git merge-file %A %O %B"


def is_hook_command(command: object, host: str) -> bool:
    return re.search(rf"(?i)(?:memskills(?:\.exe)?'?|memory_skills) hook {host}\b", str(command)) is not None
