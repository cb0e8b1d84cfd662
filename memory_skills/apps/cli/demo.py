"""`memskills demo`: a bundled conversation, played through the real hook in a temporary project."""

import json
import sys
from collections.abc import Callable

import click

from memory_skills.apps.cli.output import say
from memory_skills.bundled import template_path
from memory_skills.errors import MemskillsError
from memory_skills.health.trial import Trial, new_trial
from memory_skills.values import Json


@click.command()
def demo() -> None:
    """Watch the whole flow on a bundled conversation, offline, in a temporary project.

    \b
    Example:
      memskills demo
    """
    script = json.loads(template_path("demo.json").read_bytes())
    with new_trial("demo") as trial:
        for number, turns in enumerate(script["sessions"], 1):
            _play_session(trial, number, turns)
        _heading("The four skill files")
        for name, text in trial.skill_files().items():
            say(f"\n.agents/skills/{name}", "cyan")
            say(text.rstrip())
        _heading("What later prompts load, each in a new window")
        for number, prompt in enumerate(script["later"]):
            say(f"\nyou: {prompt}", "bold")
            reply = _fire(trial, f"later-{number}", "UserPromptSubmit", prompt=prompt)
            say(
                reply.get("hookSpecificOutput", {}).get("additionalContext", "(nothing: no memory bears on this)"),
                "green",
            )
    say("\nNobody typed a memory command. To give your own project a memory, run `memskills init` in it.", "bold")


def _play_session(trial: Trial, number: int, turns: list[Json]) -> None:
    session = f"demo-{number}"
    _heading(f"Session {number}")
    if notice := _fire(trial, session, "SessionStart", source="startup").get("systemMessage"):
        say(notice, "magenta")
    for turn in turns:
        say(f"you:   {turn['user']}", "bold")
        _fire(trial, session, "UserPromptSubmit", prompt=turn["user"])
        for run in turn.get("commands", []):
            say(f"       $ {run['command']}  ({'failed' if 'error' in run else 'worked'})", "dim")
            event = "PostToolUseFailure" if "error" in run else "PostToolUse"
            _fire(trial, session, event, tool_name="Bash", tool_input=run, error=run.get("error"))
        say(f"agent: {turn['agent']}", "dim")
        _fire(trial, session, "Stop", last_assistant_message=turn["agent"])
    _wait(trial.is_noted_within)
    say("\nNoted in scratch.md, in the background:", "cyan")
    for note in trial.notes():
        say(f"- {note}")
    _fire(trial, session, "SessionEnd")
    _wait(trial.is_idle_within)


def _fire(trial: Trial, session: str, event: str, **fields: object) -> Json:
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(trial.folder), **fields}
    result = trial.fire([sys.executable, "-P", "-m", "memory_skills", "hook", "claude"], payload)
    result.check_returncode()
    return dict(json.loads(result.stdout or "{}"))


def _wait(is_done_within: Callable[[float], bool]) -> None:
    if not is_done_within(30):
        raise MemskillsError("The background worker did not finish. Check that this Python can start processes.")


def _heading(title: str) -> None:
    say(f"\n── {title} {'─' * (70 - len(title))}", "bold blue")
