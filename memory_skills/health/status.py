"""How the memory is doing, for `memskills status`."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.pause import is_paused
from memory_skills.errors import MemskillsError
from memory_skills.health.agents import installed_agents, last_calls, skipped_hooks
from memory_skills.health.recording import read_recording
from memory_skills.hosts import HOSTS
from memory_skills.learn.model.usage import calls_by_day, is_capped, usage_of_month, usage_today, weak_models
from memory_skills.recall.index import Index
from memory_skills.store import reports
from memory_skills.store.bullets import parse_bullet
from memory_skills.store.description import read_summary
from memory_skills.store.facts import ACTIVE, MAX_FACT_CHARS, NOTED, PENDING, SUPERSEDED
from memory_skills.store.filenames import CATEGORIES, is_document, skill_file
from memory_skills.store.files import decode, read_bytes
from memory_skills.store.git import has_git, private_git
from memory_skills.store.journal import USER, Journal
from memory_skills.store.layout import Layout
from memory_skills.store.markdown import MarkdownFile, encoding_of
from memory_skills.store.procedures import read_proposals
from memory_skills.store.settings import AUTO, OFFLINE, is_disabled, read_settings
from memory_skills.store.store import Store
from memory_skills.text.secrets import redact

_FULL_DISK_BYTES = 1_000_000


@dataclass(frozen=True)
class Queue:
    queued_turns: int
    scratch_notes: int
    pending: int  # to approve


@dataclass(frozen=True)
class Status:
    path: str
    state_path: str
    engine: str
    hosts: list[str]  # those with hooks installed
    facts: dict[str, int]
    superseded: int
    pending: int
    queued_turns: int
    scratch_notes: int
    last_success: str  # of a run, even one that found nothing to keep
    last_learned: str
    last_calls: dict[str, str]  # of a hook, by agent; empty for one that has never called
    silent: dict[str, str]  # by agent: that it has had no turn recorded lately, and what to do
    calls_today: int
    tokens_today: int
    calls_by_day: dict[str, int]
    tokens_per_turn: int  # in the last 30 days, as is the next
    dollars: float  # at list prices, where they are known
    summary: str  # of the whole memory, once a model has written one
    problems: list[str]


def read_queue(index: Index, layout: Layout) -> Queue:
    turns = sum(1 for entry in Journal(layout).queued() if entry.message and entry.message.role == USER)
    return Queue(
        turns, sum(index.count(NOTED).values()), sum(index.count(PENDING).values()) + len(read_proposals(layout))
    )


def read_status(index: Index, store: Store) -> Status:
    layout = store.layout
    usage, active, queue = usage_today(layout), index.count(ACTIVE), read_queue(index, layout)
    agents = installed_agents(layout)
    recording = read_recording(layout, agents)
    month = usage_of_month(layout)
    return Status(
        path=str(layout.skills),
        state_path=str(layout.state),
        engine=read_settings(layout).model,
        hosts=[agent.name for agent in agents if agent.commands],
        facts={category: active.get(category, 0) for category in CATEGORIES},
        superseded=sum(index.count(SUPERSEDED).values()),
        pending=queue.pending,
        queued_turns=queue.queued_turns,
        scratch_notes=queue.scratch_notes,
        last_success=reports.last_success(layout),
        last_learned=_last_learned(layout),
        last_calls=last_calls(layout, agents),
        silent=recording.silent,
        calls_today=usage["calls"],
        tokens_today=usage["tokens"],
        calls_by_day=calls_by_day(layout),
        tokens_per_turn=month["tokens"] // month["turns"] if month["turns"] else 0,
        dollars=round(month["dollars"], 4),
        summary=read_summary(MarkdownFile.read(layout.path(skill_file("knowledge")))),
        problems=[problem for agent in agents for problem in agent.problems]
        + skipped_hooks(layout, agents)
        + recording.problems
        + switched_off(layout)
        + _failures(layout)
        + file_problems(store)
        + engine_problems(layout),
    )


def _last_learned(layout: Layout) -> str:
    """From the history, since a run that finds nothing to keep is a success too."""
    with suppress(MemskillsError, OSError):
        return private_git(layout.history, "log", "-1", "--format=%aI", "-E", "--grep=^(Learn|Approve): ").strip()
    return ""


def missing_hooks(layout: Layout) -> list[str]:
    """`git clean -fdx` takes the hook settings along with the skill folders."""
    return [problem for agent in installed_agents(layout) if agent.is_missing for problem in agent.problems]


def switched_off(layout: Layout) -> list[str]:
    problems = ["MEMSKILLS_DISABLE is set, so the hooks do nothing. Unset it."] if is_disabled() else []
    return problems + (
        ["memskills is paused, so nothing is recorded. Run `memskills resume`."] if is_paused(layout) else []
    )


def _failures(layout: Layout) -> list[str]:
    problems = []
    if failure := reports.last_failure(layout, "learning"):
        problems.append(f"Learning failed at {failure['time']}: {failure['cause']} {reports.retry_advice(failure)}")
    if failure := reports.last_failure(layout, "hook"):
        problems.append(f"A hook failed at {failure['time']}: {failure['cause']}. Run `memskills doctor`.")
    if failure := reports.last_failure(layout, "history"):
        problems.append(f"A commit failed at {failure['time']}: {failure['cause']}. Run `memskills doctor`.")
    return problems


def file_problems(store: Store) -> list[str]:
    layout = store.layout
    inner = [layout.state / "journal", layout.cache / "sessions", layout.history]
    skills = [layout.path(skill_file(category)).parent for category in CATEGORIES]
    folders = [folder for folder in (layout.state, *inner, *skills) if folder.exists()]
    unwritable = [folder for folder in folders if not (folder.is_dir() and os.access(folder, os.W_OK))]
    problems = [
        f"{folder} is not a writable folder, so nothing new is remembered. Check its permissions."
        for folder in unwritable[:1]
    ]
    if shutil.disk_usage(layout.state).free < _FULL_DISK_BYTES:
        problems.append(f"The disk that holds {layout.state} is full, so nothing new is remembered. Free some space.")
    problems += [
        f"The front matter of {layout.path(name)} is not valid YAML. Mend it by hand." for name in store.broken_files()
    ]
    for path in (layout.path(name) for name in layout.skill_files() if not is_document(name)):
        problems += [f"{path} {problem}" for problem in _content_problems(read_bytes(path))]
    problems += read_guidance(layout).problems
    return problems + ([] if has_git() else ["git is not on PATH, so no history is kept. Install git."])


def _content_problems(data: bytes) -> Iterator[str]:
    if redact(text := decode(data)) != text:
        yield "holds a secret. It is masked when loaded; take it out of the file."
    # Western words have single accented letters. A run of them is another script's code page.
    if encoding_of(data) == "cp1252" and re.search(rb"[\x80-\xff]{4}", data):
        yield "is in a code page that cannot be read. Save it as UTF-8."
    long = (bullet for bullet in MarkdownFile(data).bullets() if len(bullet) > MAX_FACT_CHARS)
    if any(len(parse_bullet(bullet, "").text) > MAX_FACT_CHARS for bullet in long):
        yield f"has a bullet past the limit of {MAX_FACT_CHARS:,} characters for a fact. Split it up."


def engine_problems(layout: Layout) -> list[str]:
    settings = read_settings(layout)
    problems = []
    if settings.model != OFFLINE and is_capped(layout, settings):
        problems.append(
            f"The daily cap of {settings.daily_calls:g} model calls is reached, so the offline engine has taken over "
            "until tomorrow. MEMSKILLS_DAILY_CALLS raises it."
        )
    return problems + [
        f"{name} noted junk in its trial, so it only adds keywords to what the offline engine keeps. "
        "It is tried again every 20 turns. A stronger model would do better."
        for name in weak_models(layout)
        if name == settings.model or (settings.model == AUTO and name.split()[0] in HOSTS)
    ]
