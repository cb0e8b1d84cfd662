"""What the logins have in common: running the agent's program, saying why it failed, and finding a light model."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memory_skills.errors import EngineError
from memory_skills.hosts import host_named
from memory_skills.store.files import Json
from memory_skills.text.plain import one_line, shorten
from memory_skills.text.secrets import redact

# The worker has the environment of the hook that started it. These would tie the call to that session or project.
_INHERITED = re.compile(
    r"CLAUDECODE|CLAUDE_(PROJECT_DIR|ENV_FILE|CODE_(ENTRYPOINT|SESSION_ID|SSE_PORT|RETRY_WATCHDOG))"
    r"|CODEX_(THREAD|SESSION)_ID|OPENCODE_(PID|AUTO_SHARE|PERMISSION)|GIT_(DIR|WORK_TREE|INDEX_FILE)"
)
_SPENT = re.compile(
    r"\b(402|429)\b|quota|(rate|usage|your).{0,12}limit|limit reached|too many req|credit|exhaust", re.I
)
_SIGNED_OUT = re.compile(r"\b401\b|unauthori|authenticat|api.key|\b(log|sign)(ged|ned|ed)?.?in\b|refresh", re.I)
_SIGN_IN = {"claude": "claude auth login", "codex": "codex login", "opencode": "opencode auth login"}
_POLL_SECONDS = 0.5

# Only makers: behind a gateway, a light model may be another company's.
LIGHT_MODELS = {
    "anthropic": r"claude-haiku-(\d+)(?:-(\d))?",
    "google": r"gemini-(\d+)(?:\.(\d+))?-flash-lite",
    "openai": r"gpt-(\d+)(?:\.(\d+))?-luna",
}


@dataclass(frozen=True)
class Printed:
    output: str
    errors: str

    def events(self) -> list[Json]:
        """The lines of the output that are JSON objects."""
        events = []
        for line in self.output.split("\n"):
            with suppress(ValueError):
                events.append(json.loads(line))
        return [event for event in events if isinstance(event, dict)]


def find_program(host: str) -> str:
    """Never one from the current folder, where Windows looks first: it may have come with a clone."""
    program = shutil.which(host_named(host).PROGRAM) or ""
    return program if os.path.isabs(program) else ""


class Child:
    """A host's program, run in a private folder. All its runs together get `timeout` seconds."""

    def __init__(self, host: str, folder: Path, timeout: float) -> None:
        self.folder, self._host, self._title = folder, host, host_named(host).TITLE
        self._timeout, self._deadline = timeout, time.monotonic() + timeout

    def file(self, name: str, text: str) -> str:
        """For what cannot be an argument: npm's shims on Windows cut those at the first line break."""
        (self.folder / name).write_bytes(text.encode("utf-8", "replace"))
        return name

    def run(
        self, arguments: Sequence[str], data: str = "", variables: dict[str, str] | None = None, hopeless: str = ""
    ) -> Printed:
        """The program is ended once it prints a match of `hopeless`, for not all retries can be switched off."""
        process = self._start(arguments, data, variables or {})
        try:
            while not _has_ended(process):
                if hopeless and re.search(hopeless, (printed := self._printed()).output + printed.errors):
                    _has_ended(process)  # a moment for its own account of the failure
                    break
                if time.monotonic() > self._deadline:
                    raise EngineError(
                        f"{self._title} timed out after {self._timeout:g} seconds. "
                        "Check the connection, or raise MEMSKILLS_TIMEOUT."
                    )
        finally:
            if process.poll() is None:
                _kill_with_children(process)
        return self._printed()

    def failure(self, cause: str) -> EngineError:
        said = shorten(redact(one_line(cause)), 300) or "nothing"
        if _SPENT.search(cause):
            problem = "has reached a usage limit. Wait until it resets, or choose another engine"
        elif _SIGNED_OUT.search(cause):
            problem = f"is not signed in, or its login or key has expired. Run `{_SIGN_IN[self._host]}`"
        else:
            problem = f"failed. Check that `{self._host}` works and is up to date, or choose another engine"
        return EngineError(f"{self._title} {problem}. It said: {said}")

    def _start(self, arguments: Sequence[str], data: str, variables: dict[str, str]) -> "subprocess.Popen[bytes]":
        environment = {name: value for name, value in os.environ.items() if not _INHERITED.fullmatch(name)}
        # OpenCode believes PWD rather than its real folder.
        environment |= variables | {"MEMSKILLS_DISABLE": "1", "PWD": str(self.folder)}
        try:
            # Files, unlike pipes, can be read meanwhile on any system, and a stray grandchild cannot hold them up.
            with (
                open(self.folder / self.file("input", data), "rb") as stdin,
                open(self.folder / "output", "wb") as stdout,
                open(self.folder / "errors", "wb") as stderr,
            ):
                return subprocess.Popen(
                    [find_program(self._host), *arguments],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=self.folder,
                    env=environment,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise EngineError(f"{self._title} could not be started: {error}. Install it again.") from None

    def _printed(self) -> Printed:
        return Printed(*((self.folder / name).read_text("utf-8", "replace") for name in ("output", "errors")))


def _has_ended(process: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(_POLL_SECONDS)
    return process.returncode is not None


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # it has just ended
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def light_model(provider: str, listed: Iterable[str]) -> str:
    """Empty where none is known."""
    matches = [match for name in listed if (match := re.fullmatch(LIGHT_MODELS.get(provider, "(?!)"), name))]
    return max(matches, key=lambda match: (int(match[1]), int(match[2] or 0)))[0] if matches else ""
