"""A stand-in for the agent: it runs the hook command that `memskills init` installed, as Claude Code does."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from bench.scenario import Json
from memory_skills.store.locating import locate
from memory_skills.worker.wake import is_working


def clean_environment(home: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("CLAUDE", "GIT_", "PYTHON"))}
    return kept | {"HOME": str(home), "MEMSKILLS_HOME": str(home)}


class Client:
    def __init__(self, project: Path, checkout: Path | None = None) -> None:
        """`checkout` is another version of memskills, to run in place of the installed one."""
        self.project = project
        project.mkdir(parents=True, exist_ok=True)
        self.environment = clean_environment(project) | ({"PYTHONPATH": str(checkout.resolve())} if checkout else {})
        subprocess.run(["git", "init", "-q"], cwd=project, env=self.environment, check=True)
        self.run("init", "--host", "claude")
        settings = json.loads((project / ".claude" / "settings.local.json").read_bytes())
        self.command = ["sh", "-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"]]

    def set_clock(self, time: str) -> None:
        """A hook dates a turn by the clock, and a scenario spans months."""
        self.environment |= {"PYTHONPATH": str(Path(__file__).with_name("clock")), "BENCH_NOW": time}

    def run(self, *arguments: str) -> None:
        command = [sys.executable, "-m", "memory_skills", *arguments]
        subprocess.run(command, cwd=self.project, env=self.environment, capture_output=True, check=True)

    def payload(self, event: str, session: str, **fields: object) -> bytes:
        return json.dumps(
            {"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields}
        ).encode()

    def fire(self, event: str, session: str, **fields: str) -> str:
        """The text that the hook injects."""
        payload = self.payload(event, session, **fields)
        output = subprocess.run(
            self.command, input=payload, env=self.environment, capture_output=True, check=True
        ).stdout
        reply: Json = json.loads(output or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def end_session(self, session: str) -> None:
        self.fire("SessionEnd", session)
        layout = locate(self.project)
        while is_working(layout):
            time.sleep(0.02)
