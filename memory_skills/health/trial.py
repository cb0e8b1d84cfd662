"""A throwaway project on which real hooks are fired, for `doctor` and `demo`. It is never a user's memory."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.hosts import Host
from memory_skills.hosts.install import parts
from memory_skills.learn.notes import scratch_notes
from memory_skills.store.filenames import CATEGORIES, skill_file
from memory_skills.store.files import Json
from memory_skills.store.journal import Journal
from memory_skills.store.locating import locate
from memory_skills.store.settings import OFFLINE
from memory_skills.store.store import Store
from memory_skills.worker.wake import is_working


class Trial:
    def __init__(self, folder: Path) -> None:
        # Marks it as a project of its own, even where the temporary folder is inside another.
        (folder / ".git").mkdir()
        self.folder, self.store = folder, Store(locate(folder))
        self.store.create()

    def fire(self, command: list[str], event: Json, timeout: float | None = None) -> subprocess.CompletedProcess[bytes]:
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("MEMSKILLS_", "CLAUDE_"))
        } | {"MEMSKILLS_MODEL": OFFLINE}  # or the user's settings would have its worker call a model
        data = json.dumps(event).encode()
        return subprocess.run(command, input=data, capture_output=True, env=environment, timeout=timeout, check=False)

    def fire_hook(self, host: Host, command: str, event: Json, timeout: float) -> subprocess.CompletedProcess[bytes]:
        """In the shell that the host would use."""
        if isinstance(host.hooks(parts.Place(None))[0], parts.Shim):
            try:
                return self.fire(shlex.split(command), event, timeout)  # a shim uses none
            except OSError as error:
                return subprocess.CompletedProcess(command, 127, b"", str(error).encode("utf-8", "replace"))
        if parts.IS_WINDOWS and host.PROGRAM == "cursor-agent":
            (file := self.folder / "event.json").write_text(json.dumps(event), "ascii")
            name = str(file).replace("'", "''")
            command = f"$OutputEncoding = [Text.Encoding]::UTF8; Get-Content -Raw -LiteralPath '{name}' | {command}"
        return self.fire([*_shell_of(host), command], event, timeout)

    def is_noted_within(self, seconds: float) -> bool:
        return _happens(lambda: not Journal(self.store.layout).has_queue(), seconds)

    def is_idle_within(self, seconds: float) -> bool:
        """A worker that is not waited for would bring the folder back."""
        return _happens(lambda: not is_working(self.store.layout), seconds)

    def notes(self) -> list[str]:
        return [note.text for note in scratch_notes(self.store.layout)]

    def skill_files(self) -> dict[str, str]:
        return {name: self.store.layout.path(name).read_text("utf-8") for name in map(skill_file, CATEGORIES)}


@contextmanager
def new_trial(purpose: str) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix=f"memskills-{purpose}-", ignore_cleanup_errors=True) as folder:
        yield Trial(Path(folder))


def _shell_of(host: Host) -> list[str]:
    if not parts.IS_WINDOWS:
        return [(host.PROGRAM == "gemini" and shutil.which("bash")) or shutil.which("sh") or "/bin/sh", "-c"]
    if host.PROGRAM == "claude" and (bash := _git_bash()):
        return [bash, "-c"]
    if powershell := shutil.which("pwsh") or shutil.which("powershell"):
        return [powershell, "-NoProfile", "-NonInteractive", "-Command"]
    raise MemskillsError(f"{host.TITLE} runs its hooks in PowerShell, which is not on PATH. Put it there.")


def _git_bash() -> str:
    """Not the `bash` on PATH, which may be WSL's."""
    beside_git = (str(folder / "bin" / "bash.exe") for folder in Path(shutil.which("git") or "").parents[1:3])
    return next(filter(os.path.isfile, [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside_git]), "")


def _happens(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
