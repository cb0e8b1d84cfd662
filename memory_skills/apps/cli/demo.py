"""`memskills demo`: a bundled conversation, played through the real hook in a temporary project."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from memory_skills.apps.cli.output import say
from memory_skills.bundled import template_path
from memory_skills.errors import MemskillsError
from memory_skills.learn.notes import scratch_notes
from memory_skills.memory import Memory
from memory_skills.store.filenames import CATEGORIES, skill_file
from memory_skills.store.files import Json
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout
from memory_skills.store.locating import locate
from memory_skills.worker.wake import is_working


@click.command()
def demo() -> None:
    """Watch the whole flow on a bundled conversation, offline, in a temporary project.

    \b
    Example:
      memskills demo
    """
    script = json.loads(template_path("demo.json").read_bytes())
    with tempfile.TemporaryDirectory(prefix="memskills-demo-", ignore_cleanup_errors=True) as folder:
        # Marks it as a project of its own, even where the temporary folder is inside another.
        (Path(folder) / ".git").mkdir()
        Memory.init(folder)
        layout = locate(Path(folder))
        for number, turns in enumerate(script["sessions"], 1):
            _play_session(layout, number, turns)
        _heading("The four skill files")
        for name in map(skill_file, CATEGORIES):
            say(f"\n.agents/skills/{name}", "cyan")
            say(layout.path(name).read_text("utf-8").rstrip())
        _heading("What later prompts load, each in a new window")
        for number, prompt in enumerate(script["later"]):
            say(f"\nyou: {prompt}", "bold")
            reply = _fire(layout, f"later-{number}", "UserPromptSubmit", prompt=prompt)
            say(
                reply.get("hookSpecificOutput", {}).get("additionalContext", "(nothing: no memory bears on this)"),
                "green",
            )
    say("\nNobody typed a memory command. To give your own project a memory, run `memskills init` in it.", "bold")


def _play_session(layout: Layout, number: int, turns: list[Json]) -> None:
    session = f"demo-{number}"
    _heading(f"Session {number}")
    if notice := _fire(layout, session, "SessionStart", source="startup").get("systemMessage"):
        say(notice, "magenta")
    for turn in turns:
        say(f"you:   {turn['user']}", "bold")
        _fire(layout, session, "UserPromptSubmit", prompt=turn["user"])
        for run in turn.get("commands", []):
            say(f"       $ {run['command']}  ({'failed' if 'error' in run else 'worked'})", "dim")
            event = "PostToolUseFailure" if "error" in run else "PostToolUse"
            _fire(layout, session, event, tool_name="Bash", tool_input=run, error=run.get("error"))
        say(f"agent: {turn['agent']}", "dim")
        _fire(layout, session, "Stop", last_assistant_message=turn["agent"])
    _wait(lambda: not Journal(layout).has_queue())
    say("\nNoted in scratch.md, in the background:", "cyan")
    for note in scratch_notes(layout):
        say(f"- {note.text}")
    _fire(layout, session, "SessionEnd")
    _wait(lambda: not is_working(layout))


def _fire(layout: Layout, session: str, event: str, **fields: object) -> Json:
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(layout.root), **fields}
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MEMSKILLS_", "CLAUDE_"))}
    command = [sys.executable, "-P", "-m", "memory_skills", "hook", "claude"]
    result = subprocess.run(
        command, input=json.dumps(payload).encode(), capture_output=True, env=environment, check=True
    )
    return dict(json.loads(result.stdout or "{}"))


def _wait(is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 30
    while not is_done():
        if time.monotonic() > deadline:
            raise MemskillsError("The background worker did not finish. Check that this Python can start processes.")
        time.sleep(0.05)


def _heading(title: str) -> None:
    say(f"\n── {title} {'─' * (70 - len(title))}", "bold blue")
