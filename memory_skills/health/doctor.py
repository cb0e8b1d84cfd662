"""`memskills doctor`: trying every part for real, and mending what is safe to mend."""

import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from memory_skills.consolidate import consolidate
from memory_skills.edit import add
from memory_skills.errors import MemskillsError
from memory_skills.health import status
from memory_skills.health.agents import installed_agents, skipped_hooks
from memory_skills.health.recording import read_recording
from memory_skills.health.trial import new_trial
from memory_skills.hosts import HOSTS, LOGINS, Host, host_named
from memory_skills.hosts.install.agents import has_outdated_hooks, hook_commands, install
from memory_skills.hosts.install.parts import ANY_EVENT
from memory_skills.learn.engine import Turn
from memory_skills.learn.engine_choice import Engines
from memory_skills.learn.known import with_known
from memory_skills.learn.model.logins import version_obstacle
from memory_skills.recall.indexing import delete_index, with_index
from memory_skills.recall.recaps import Sitting
from memory_skills.store import reports
from memory_skills.store.facts import now
from memory_skills.store.git import has_git
from memory_skills.store.journal import USER, Journal, Message
from memory_skills.store.layout import Layout
from memory_skills.store.lock import is_locked
from memory_skills.store.settings import AUTO, read_settings
from memory_skills.store.state import WORKER_LOCK, has_more_to_learn
from memory_skills.store.store import Store

_TURN_SECONDS = 3600
_OUTDATED = "the hooks are those of an earlier release, so they may miss turns or files"

SAMPLE = "The Zephyr gateway always listens on port 7319."
_WORKER_SECONDS = 20


@dataclass(frozen=True)
class Finding:
    area: str
    problem: str  # with its fix
    mend: Callable[[], object] | None = None


@dataclass(frozen=True)
class Report:
    problems: dict[str, list[str]]  # by area, each with its fix
    fixable: int
    fixed: list[str]
    silent: dict[str, str]  # as in `Status`: hooks that pass their trial are not yet known to work


def diagnose(store: Store, *, fix: bool, calls_model: bool = True) -> Report:
    findings, tried = _examine(store, calls_model), []
    for finding in (finding for found in findings.values() for finding in found):
        if fix and finding.mend:
            tried.append(finding)
            with suppress(MemskillsError, OSError):  # then the second look finds it again
                finding.mend()
    findings = _examine(store, calls_model) if tried else findings
    problems = {area: [finding.problem for finding in found] for area, found in findings.items()}
    left = [finding for found in findings.values() for finding in found if finding.mend]
    fixed = [finding.problem for finding in tried if all(other.area != finding.area for other in left)]
    silent = read_recording(store.layout, installed_agents(store.layout)).silent
    return Report(problems, 0 if fix else len(left), fixed, silent)


def _examine(store: Store, calls_model: bool) -> dict[str, list[Finding]]:
    engine = _engine if calls_model else _engine_settings
    checks = {"files": _files, "index": _index, "git": _git, "hooks": _hooks, "engine": engine, "queue": _queue}
    findings = {}
    for area, check in checks.items():
        try:
            findings[area] = list(check(store))
        except (MemskillsError, OSError) as error:
            findings[area] = [Finding(area, str(error))]
    return findings


def _files(store: Store) -> Iterator[Finding]:
    state = store.layout.state
    yield from (Finding("files", problem) for problem in status.file_problems(store))
    if sys.platform != "win32" and stat.S_IMODE(state.stat().st_mode) & 0o077:
        yield Finding("files", f"Other users can read {state}. Run `chmod 700` on it.", lambda: state.chmod(0o700))


def _index(store: Store) -> Iterator[Finding]:
    if with_index(store.layout, lambda index: index.db.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
        yield Finding(
            "index", "The index is damaged. Delete it; it rebuilds itself.", lambda: delete_index(store.layout)
        )


def _git(store: Store) -> Iterator[Finding]:
    def restart() -> None:
        with store.writing():
            store.history.restart()

    def commit() -> None:
        with store.writing():
            store.history.commit("Update the memory")

    if has_git() and not store.history.is_sound():
        yield Finding(
            "git", "The memory's history is damaged. Set it aside and start a new one; the facts stay.", restart
        )
    elif failure := reports.last_failure(store.layout, "history"):
        yield Finding("git", f"A commit failed: {failure['cause']}. Commit the files as they stand.", commit)


def _hooks(store: Store) -> Iterator[Finding]:
    layout = store.layout
    agents = installed_agents(layout)
    yield from (Finding("hooks", problem) for problem in status.switched_off(layout) + skipped_hooks(layout, agents))
    yield from (Finding("hooks", problem) for problem in read_recording(layout, agents).problems)
    for agent in agents:
        host = host_named(agent.name)
        if agent.broken:
            yield Finding("hooks", agent.broken)
        elif faults := fire_hooks(host, agent.commands) + [_OUTDATED] * has_outdated_hooks(host, layout):
            problem = f"{host.TITLE}: {'; '.join(faults)}. Run `memskills init`."
            yield Finding("hooks", problem, partial(install, agent.name, layout))
    if failure := reports.last_failure(layout, "hook"):
        problem = (
            f"A hook failed at {failure['time']}: {failure['cause']}. If the other checks pass, clear this report."
        )
        yield Finding("hooks", problem, lambda: reports.clear_failure(layout, "hook"))


def _engine_settings(store: Store) -> Iterator[Finding]:
    yield from (Finding("engine", problem) for problem in status.engine_problems(store.layout))


def _engine(store: Store) -> Iterator[Finding]:
    layout, settings = store.layout, read_settings(store.layout)
    yield from _engine_settings(store)
    engines, turns = Engines(layout, settings), [Turn(Message("doctor", now(), USER, SAMPLE))]
    # With `auto`, each agent's own login has to work.
    sittings = [Sitting("", name) for name in HOSTS if hook_commands(host_named(name), layout)] or [Sitting("")]
    for name in (sitting.host for sitting in sittings if settings.model == AUTO and sitting.host in LOGINS):
        if obstacle := version_obstacle(name):
            yield Finding("engine", f"Sessions of {host_named(name).TITLE} are learned offline. {obstacle}")
    for engine in {engine.name: engine for engine in map(engines.serving, sittings)}.values():
        try:
            if not with_known(layout, partial(engine.summarize, turns)):
                problem = f"{engine.name} made no note of a plain fact. Choose another with `memskills init --model`."
                yield Finding("engine", problem)
        except MemskillsError as error:
            advice = "Check its key and MEMSKILLS_API_BASE, or run" if "/" in settings.model else "Or run"
            yield Finding("engine", f"{error} {advice} `memskills init --model offline`.")


def _queue(store: Store) -> Iterator[Finding]:
    layout = store.layout
    is_waiting = has_more_to_learn(layout) and not _is_mid_turn(layout)
    if failure := reports.last_failure(layout, "learning"):
        problem = f"Learning failed: {failure['cause']} {reports.retry_advice(failure)}"
        yield Finding("queue", problem, lambda: consolidate(store))
    elif is_waiting and not is_locked(layout.state / WORKER_LOCK):
        yield Finding("queue", "Turns are waiting. Run `memskills consolidate`.", lambda: consolidate(store))


def _is_mid_turn(layout: Layout) -> bool:
    """The worker is only called once the agent has replied."""
    last = [entry.message for entry in Journal(layout).queued() if entry.message][-1:]
    has_just_called = time.time() - max(reports.last_calls(layout).values(), default=0) < _TURN_SECONDS
    return has_just_called and any(message.role == USER for message in last)


def fire_hooks(host: Host, commands: dict[str, str]) -> list[str]:
    """Run the installed commands on a throwaway memory. They exit 0 even when broken, so look for their effect."""
    with new_trial("doctor") as trial:
        add.add(trial.store, add.drafted(SAMPLE, None, (), "user"))
        events = host.sample_events(trial.folder, "Which port does the Zephyr gateway use?")
        faults, output = [], b""
        for event, payload in events.items():
            if not (command := commands.get(event) or commands.get(ANY_EVENT)):
                faults.append(f"no {event} hook is installed")
                continue
            try:
                result = trial.fire_hook(host, command, payload, timeout=20)
            except subprocess.TimeoutExpired:
                faults.append(f"the {event} hook hangs")
                continue
            output += result.stdout
            if result.stderr or result.returncode:
                faults.append(f"the {event} hook failed ({result.stderr.decode('utf-8', 'replace').strip()[-200:]})")
        if not faults and not (b"7319" in output and Journal(trial.store.layout).sizes()):
            faults.append("the hooks ran, but recorded or loaded nothing")
        if not trial.is_idle_within(_WORKER_SECONDS) or reports.last_failure(trial.store.layout, "learning"):
            faults.append("the background worker does not start or does not finish")
    return faults if len(faults) < 4 else [*faults[:2], f"{len(faults) - 2} more hooks have faults"]
