"""Whether each agent's turns really reach the journal.

Hooks that pass their trial may never be called, or be sent what they cannot read. So only a recorded turn counts for
an agent, and a session in its own records that left none counts against it.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.pause import is_paused, outside_pauses
from memory_skills.capture.purged import without_purged
from memory_skills.capture.transcripts import read_turns
from memory_skills.errors import MemskillsError
from memory_skills.health.agents import Agent, advice_for, last_calls, title_of
from memory_skills.hosts import Host, host_named
from memory_skills.hosts.install.agents import hooks_changed_at
from memory_skills.store.facts import moment_of
from memory_skills.store.journal import USER, Journal, Message
from memory_skills.store.layout import Layout

_QUIET_DAYS = 7
_SLACK_SECONDS = 60  # an agent may date a prompt later than its hook did
_SESSIONS = 3  # the very latest may be a subagent's or a program's


@dataclass(frozen=True)
class Recording:
    silent: dict[str, str]  # by agent; no fault, since it may just not be in use
    problems: list[str]


def read_recording(layout: Layout, agents: list[Agent]) -> Recording:
    calls, since = last_calls(layout, agents), time.time() - _QUIET_DAYS * 86_400
    recorded = _last_recorded(layout, set(calls), since)
    silent = {name: _silence(name, moment_of(call) > since) for name, call in calls.items() if name not in recorded}
    problems = []
    for name in (agent.name for agent in agents if agent.commands and not is_paused(layout)):
        host = host_named(name)
        after = max(recorded.get(name, since) + _SLACK_SECONDS, hooks_changed_at(host, layout))
        if missed := _last_prompt(host, layout, after):
            silent[name] = _miss(name, missed, was_called=moment_of(calls[name]) > missed - _SLACK_SECONDS)
            problems.append(silent[name])
    return Recording(silent, problems)


def _last_recorded(layout: Layout, names: set[str], since: float) -> dict[str, float]:
    """By a hook, which dates a prompt by its own clock. What `ingest` read has the transcript's time."""
    journal, found = Journal(layout), dict[str, float]()
    sizes = journal.sizes()
    for segment in reversed(sizes):
        with suppress(OSError):  # it was evicted meanwhile
            if names <= found.keys() or (journal.folder / segment).stat().st_mtime < since:
                break
            for message in (entry.message for entry in journal.read(sizes | {segment: 0})):
                if message and message.clocked and message.role == USER and (moment := moment_of(message.time)) > since:
                    name = message.host or "other"
                    found[name] = max(moment, found.get(name, 0))
    return found


def _last_prompt(host: Host, layout: Layout, after: float) -> float:
    """When the agent's own records have a prompt that should have been recorded, if later than `after`."""
    with suppress(MemskillsError, OSError, ValueError):  # `ingest --past` reports records that cannot be read
        changed = [each for each in host.transcripts([layout.checkout]) if each.changed > after]
        for transcript in sorted(changed, key=lambda each: each.changed)[::-1][:_SESSIONS]:
            said = [
                each for each in read_turns(transcript.read(), transcript.name).messages if isinstance(each, Message)
            ]
            prompts = [each for each in said if each.role == USER and not each.clocked and moment_of(each.time) > after]
            guidance = read_guidance(layout)
            if due := [
                p for p in without_purged(layout, outside_pauses(layout, prompts)) if guidance.allowed(p.content)
            ]:
                return moment_of(due[-1].time)
    return 0


def _silence(name: str, was_called: bool) -> str:
    fact = f"No turn of {title_of(name)} was recorded in the last {_QUIET_DAYS} days"
    step = "Start a new session in this project, and send it a prompt."
    return f"{fact}, though it called its hooks. {step}" if was_called else f"{fact}. {advice_for(name) or step}"


def _miss(name: str, moment: float, *, was_called: bool) -> str:
    fact = (
        f"{title_of(name)} had a prompt here at {datetime.fromtimestamp(moment):%Y-%m-%d %H:%M} that was not recorded"
    )
    if was_called:
        cause = "though it called its hooks. This version of it may need a newer memskills."
    else:
        steps = f"{advice_for(name)} Start a new session without MEMSKILLS_DISABLE".strip()
        cause = f"and it called no hook. {steps}; if that fails too, this version of it may need a newer memskills."
    return f"{fact}, {cause} `memskills ingest --past` reads what was missed."
