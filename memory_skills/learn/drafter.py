"""At a session's end: ask the engine about what may be a procedure, and hold what it drafts for review."""

from itertools import count

from memory_skills.capture.guidance import read_guidance
from memory_skills.capture.purged import without_purged_lines
from memory_skills.learn.engine import Engine
from memory_skills.learn.engine_choice import Engines
from memory_skills.learn.known import with_known
from memory_skills.learn.notes import scratch_notes
from memory_skills.learn.operations import Propose
from memory_skills.learn.procedures.commands import blocks_in, kind_of
from memory_skills.learn.procedures.episodes import Exchange, exchanges_in, find_episode
from memory_skills.recall.recaps import Sitting, recaps_due
from memory_skills.store.cache import editing_entry, keep_last, read_entry
from memory_skills.store.change import Change
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout
from memory_skills.store.procedures import (
    APPROVED,
    REJECTED,
    obstacle,
    put_proposal,
    read_procedures,
    read_proposals,
)
from memory_skills.store.reports import leave_warnings
from memory_skills.store.store import Store

ASKED = "procedures"  # the cache's entry, with a mark for each turn and step that an engine has judged
_MAX_MARKS = 1000
_SEGMENTS = 3  # of the journal, a megabyte each


def propose_skills(store: Store, engines: Engines) -> list[str]:
    """Returns a line for each proposal. It runs before the notes are filed, so that a failed call is made again."""
    layout = store.layout
    noted = [Sitting(note.session, note.host, note.model) for note in scratch_notes(layout)]
    serving = {sitting: engines.serving(sitting) for sitting in dict.fromkeys(noted + recaps_due(layout))}
    serving = {sitting: engine for sitting, engine in serving.items() if engine is not engines.offline}
    # No agent reads the skills folder of these.
    if not serving or layout.is_user_store or layout.is_of_app_user:
        return []
    store.catch_up()
    turns, lines = _latest_turns(layout), []
    # Only an engine that heard a session may read it again.
    heard = {sitting: engines.serving(sitting).name for sitting in {turn.sitting for turn in turns if turn.steps}}
    for sitting, engine in serving.items():
        session = [turn for turn in turns if turn.sitting == sitting]
        others = [turn for turn in turns if turn.sitting != sitting and heard.get(turn.sitting) == engine.name]
        if engines.is_ready(engine) and engines.serving(sitting) is not engines.offline:
            with engines.trying(engine):
                lines += _propose_for(store, engine, session, others)
    return lines


def _latest_turns(layout: Layout) -> list[Exchange]:
    journal = Journal(layout)
    skipped = dict(list(journal.sizes().items())[:-_SEGMENTS])
    return exchanges_in(entry.message for entry in journal.read(skipped) if entry.message)


def _propose_for(store: Store, engine: Engine, session: list[Exchange], others: list[Exchange]) -> list[str]:
    layout, asked = store.layout, read_entry(store.layout, ASKED)
    skills, rejected = _current(layout), read_procedures(layout, REJECTED)
    ours = {name: text for name, text in skills.items() if not obstacle(layout, name)}
    episode = find_episode(session, others, ours, [*skills.values(), *rejected.values()], lambda key: key not in asked)
    if not episode:
        return []
    proposals = with_known(layout, lambda known: engine.procedures(episode, known))
    lines = []
    for proposal in proposals:
        with store.writing() as layout:
            if name := _name_for(layout, proposal):
                change = Change(lines=[f"Propose skill: {name}"], agents=[*filter(None, [session[0].sitting.host])])
                text = proposal.text.replace(f"name: {proposal.name}\n", f"name: {name}\n", 1)
                put_proposal(layout, change, name, text)
                store.apply(change)
                lines += change.lines
    if lines:
        leave_warnings(layout, ["A skill was drafted, and waits for you in `memskills review`."])
    with editing_entry(layout, ASKED) as marks:
        marks.update(dict.fromkeys(episode.marks))
        keep_last(marks, _MAX_MARKS)
    return lines


def _current(layout: Layout) -> dict[str, str]:
    """A draft is corrected as a skill is."""
    return read_procedures(layout, APPROVED) | {name: text for name, text in read_proposals(layout).items() if text}


def _name_for(layout: Layout, proposal: Propose) -> str:
    """Empty if it is not to be proposed."""
    skills, rejected, guidance = _current(layout), read_procedures(layout, REJECTED), read_guidance(layout)
    new = "".join(line for line in proposal.text.splitlines(keepends=True) if line not in proposal.before)
    if any(map(guidance.forbids, new.splitlines())) or without_purged_lines(layout, new) != new:
        return ""
    if proposal.before:
        is_unchanged = skills.get(proposal.name) == proposal.before  # the engine is slow, and holds no lock
        return proposal.name if is_unchanged and proposal.text != rejected.get(proposal.name) else ""
    steps = _steps(proposal.text)
    # Someone who rejected a draft and teaches it anew, with other commands, wants a better one.
    is_refused = any(
        steps == _steps(text) or (not proposal.is_taught and (name == proposal.name or _is_like(steps, text)))
        for name, text in rejected.items()
    )
    if is_refused or any(steps <= _steps(text) for text in skills.values()):
        return ""
    taken = {*skills, *(path.name.lower() for path in layout.checkout.glob(".*/skills/*"))}
    taken |= {path.name.lower() for path in layout.project_skills.glob("*")}
    names = (proposal.name + f"-{number}" * (number > 1) for number in count(1))
    return next(name for name in names if name not in taken)


def _steps(text: str) -> set[str]:
    return set(map(kind_of, blocks_in(text)))


def _is_like(steps: set[str], text: str) -> bool:
    return 2 * len(steps & _steps(text)) > len(steps)
