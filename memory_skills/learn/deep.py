"""`consolidate --deep`: what was learned is judged again against its sources, and the whole memory is tidied."""

from collections.abc import Iterator

from memory_skills.hosts import HOSTS
from memory_skills.lean import replace
from memory_skills.learn.apply import Plan, apply
from memory_skills.learn.engine import Engine, Learned, Progress, Turn
from memory_skills.learn.engine_choice import Engines
from memory_skills.learn.known import Known
from memory_skills.learn.offline.tidying import tidy_all
from memory_skills.learn.operations import Operation
from memory_skills.learn.summarizer import turns_in
from memory_skills.recall.recaps import Sitting
from memory_skills.store.facts import ACTIVE, Fact, new_id
from memory_skills.store.filenames import skill_file, topic_files
from memory_skills.store.git import has_git
from memory_skills.store.history import History
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.reports import summary
from memory_skills.store.settings import saved_settings
from memory_skills.store.sources import sources_of

_BY_A_PERSON = ("Write", "Edit", "Move", "Approve")  # verbs in the history
_SAMPLE, _WHOLE_SAMPLE, _FILES_PER_CALL = 15, 60, 15


def plan_deep(known: Known, engines: Engines, progress: Progress) -> Plan:
    learned = _learned(known)
    changeable = {each.fact.id for each in learned}
    usual = _usual_engine(known.layout, engines)

    def operations() -> Iterator[Operation]:
        done = 0
        for engine, some in _by_engine(learned, engines, usual):
            progress("Judging", done, len(learned))
            yield from engine.review(some, changeable, known)
            progress("Judging", done := done + len(some), len(learned))
        yield from tidy_all(known, progress)

    plan = apply(operations(), known)
    plan.change.summaries = _summaries(known, usual)
    plan.counts["summarized"] = len(plan.change.summaries)
    plan.change.subject = f"Tidy the whole memory: {summary(plan.counts)}"
    return plan


def _learned(known: Known) -> list[Learned]:
    """Oldest first: the facts that came from talk, and that no person has touched since."""
    layout, facts = known.layout, known.index.facts(ACTIVE, oldest_first=True)
    sources = sources_of(layout, [fact.id for fact in facts])
    messages = [entry.message for entry in Journal(layout).read({}) if entry.message]
    turns = {each.id: turn for turn in turns_in(messages, {}) for each in (turn.user, turn.agent) if each}
    touched = _touched_by_a_person(layout) | (_touched_by_a_person(layout.user) if layout.user else set())
    learned = []
    for fact in (fact for fact in facts if not fact.is_pinned and fact.text not in touched):
        # An id is made from the turn and the text, so it no longer fits once the line is reworded by hand.
        source = next((each for each in sources[fact.id] if new_id(each.turn, fact.text) == fact.id), None)
        if source and all(each.turn for each in sources[fact.id]):
            was_repeated = len({each.session for each in sources[fact.id]}) > 1
            learned.append(
                Learned(fact, source.quote, turns.get(source.turn, Turn()), bool(source.worded), was_repeated)
            )
    return learned


def _touched_by_a_person(layout: Layout) -> set[str]:
    commits = History(layout).log() if has_git() else []
    lines = (line.partition(": ") for commit in commits for line in [commit.subject, *commit.body.splitlines()])
    return {text for verb, _, text in lines if verb in _BY_A_PERSON}


def _usual_engine(layout: Layout, engines: Engines) -> Engine:
    """With `auto`, that of an agent which is set up here, and so is given the facts anyway."""
    installed = {*saved_settings(layout).get("hosts", []), *saved_settings(user_layout()).get("hosts", [])}
    lately = [entry for entry in Journal(layout).just_summarized() if entry.host]
    sittings = [Sitting("", each.host, each.model) for each in reversed(lately[-1:])]
    sittings += [Sitting("", host) for host in HOSTS if host in installed] + [Sitting("")]
    return next((engine for engine in map(engines.serving, sittings) if engine is not engines.offline), engines.offline)


def _by_engine(learned: list[Learned], engines: Engines, usual: Engine) -> Iterator[tuple[Engine, list[Learned]]]:
    """A source goes only to the engine that may read its session. Any other judges the fact alone."""
    groups: dict[Sitting, list[Learned]] = {}
    for each in learned:
        said = each.turn.user or each.turn.agent
        groups.setdefault(Sitting("", said.host, said.model) if said else Sitting(""), []).append(each)
    for sitting, some in groups.items():
        engine = engines.serving(sitting)
        if engine is engines.offline and usual is not engines.offline:
            engine, some = usual, [replace(each, quote=each.fact.text, turn=Turn()) for each in some]
        yield engine, some


def _summaries(known: Known, engine: Engine) -> dict[str, str]:
    """By file. That of the whole memory opens the knowledge file."""
    facts = [fact for fact in known.active(limit=10**6) if fact.scope == "project"]
    names = known.layout.skill_files()
    topics = [name for skill in names if skill.endswith("/SKILL.md") for name in topic_files(names, skill)]
    samples = {f"t{n}": _sample([f for f in facts if f.file == name], _SAMPLE) for n, name in enumerate(topics)}
    samples["whole"] = _sample([fact for fact in facts if fact.category != "identity"], _WHOLE_SAMPLE)
    files = {f"t{n}": name for n, name in enumerate(topics)} | {"whole": skill_file("knowledge")}
    keys = [key for key, sample in samples.items() if sample]
    lines: dict[str, str] = {}
    for start in range(0, len(keys), _FILES_PER_CALL):
        lines |= engine.describe({key: samples[key] for key in keys[start : start + _FILES_PER_CALL]})
    return {files[key]: line for key, line in lines.items() if key in files and line}


def _sample(facts: list[Fact], size: int) -> list[str]:
    """What every session needs, and others spread evenly over time."""
    spread = facts[:: len(facts) // size + 1]
    return [fact.text[:200] for fact in dict.fromkeys([*(f for f in facts if f.is_always), *spread])][:size]
