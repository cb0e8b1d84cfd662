"""A simulated year after a scenario: how its checkpoints and the hooks hold up as the store ages."""

import random
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from bench.client import Client
from bench.field_table import Conversation
from bench.results import percent
from bench.scenario import BRIEF_CHARS, PROMPT_CHARS, SCENARIOS, Json, Scenario
from bench.speed_table import hooks
from memory_skills import Memory
from memory_skills.store.filenames import CATEGORIES
from training.corpus import FOLDER, rows

SESSIONS, SESSIONS_A_DAY, TURNS, POINTS = 1095, 3, 4, 5
_FACT_SHARE, _CORRECTION_SHARE = 0.15, 0.25  # of turns, and of facts
_OTHERS = ("audio", "data", "ml", "mobile", "web")
_SYLLABLES = "ka lo mir ven tor shi ba dru zel pin qua fen".split()
# How a thing's value is told, how it is corrected, and the values.
_FORMS = (
    ("The {} service listens on port {}.", "The {} service now listens on port {}.", range(2000, 9000)),
    ("The {} queue keeps messages for {} days.", "We raised the {} queue to {} days.", range(2, 90)),
    ("The {} job runs at {}:00 every night.", "The {} job moved to {}:00.", range(1, 24)),
    ("The {} cluster has {} nodes.", "Correction: the {} cluster has {} nodes.", range(3, 60)),
)


class _Talk:
    """What the user says: mostly noise, and now and then a fact about an invented system, or its correction."""

    def __init__(self, field: list[Conversation]) -> None:
        self._chance = random.Random(0)
        others = [Scenario.read(SCENARIOS / name) for name in _OTHERS]
        said = [
            row for each in field for row in each.messages if not any(row["turn"] in f["turns"] for f in each.labels)
        ]
        said += [row for other in others for noise in other.noise for row in other.messages[noise["line"] - 1 :][:2]]
        self._replies = [row["content"] for row in said if row["role"] != "user"]
        noise = [row["content"] for row in said if row["role"] == "user"]
        # Nothing is said twice, which would make a fact of it. Written messages fill up the year, messy ones first.
        written = (
            line for path in sorted(FOLDER.glob("messages/en*.txt")) for line in path.read_text("utf-8").splitlines()
        )
        noise += [line.replace("\\n", "\n") for line in written if line and "⟦" not in line]
        noise += [text for label, text in rows("sentences/en*.tsv") if label not in CATEGORIES]
        self._noise = list(dict.fromkeys(noise))[: SESSIONS * TURNS]
        self._chance.shuffle(self._noise)
        self._told: list[tuple[str, int]] = []
        self.corrections = 0

    def reply(self) -> str:
        return str(self._chance.choice(self._replies))

    def said(self) -> str:
        chance = self._chance
        if chance.random() > _FACT_SHARE:
            return str(self._noise.pop())
        is_correction = bool(self._told) and chance.random() < _CORRECTION_SHARE
        if not is_correction:
            self._told.append(("".join(chance.sample(_SYLLABLES, 4)), chance.randrange(len(_FORMS))))
        name, form = chance.choice(self._told) if is_correction else self._told[-1]
        self.corrections += is_correction
        told, corrected, values = _FORMS[form]
        return (corrected if is_correction else told).format(name, chance.choice(values))


def _day(talk: _Talk, start: datetime) -> Iterator[Json]:
    for session in range(SESSIONS_A_DAY):
        for turn in range(TURNS):
            time = start + timedelta(hours=2 * session, minutes=15 * turn)
            common = {"session": f"{start.date()}-{session}"}
            yield common | {"time": time.isoformat(), "role": "user", "content": talk.said()}
            yield common | {
                "time": (time + timedelta(minutes=1)).isoformat(),
                "role": "assistant",
                "content": talk.reply(),
            }


def _point(scenario: Scenario, memory: Memory, now: datetime, sessions: int) -> Json:
    brief = memory.brief(BRIEF_CHARS, now).text
    asked = [check for check in scenario.checkpoints if check["type"] != "abstention"]
    texts = [f"{brief}\n{memory.load(check['question'], PROMPT_CHARS, now).text}" for check in asked]
    return {
        "sessions": sessions,
        "checkpoints": percent(map(scenario.is_answerable, asked, texts)),
        "silent": percent(not memory.load(prompt, PROMPT_CHARS, now).text for prompt in scenario.unrelated),
        "facts": len(memory.facts()),
        "superseded": len(memory.facts(status="superseded")),
    }


def play_year(scenario: Scenario, memory: Memory, field: list[Conversation]) -> Json:
    for _, session in groupby(scenario.messages, key=lambda message: message["session"]):
        memory.record(session)
        memory.consolidate()
    talk, days = _Talk(field), SESSIONS // SESSIONS_A_DAY
    curve = [_point(scenario, memory, scenario.now, 0)]
    for day in range(1, days + 1):
        now = scenario.now + timedelta(days=day)
        memory.record(_day(talk, now))
        memory.consolidate()
        if day % (days // POINTS) == 0:
            curve.append(_point(scenario, memory, now, day * SESSIONS_A_DAY))
    return {"scenario": scenario.name, "corrections": talk.corrections, "curve": curve}


def measure_year(scenario: Scenario, field: list[Conversation]) -> Json:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        client = Client(Path(scratch))
        return play_year(scenario, Memory.open(scratch), field) | {"hooks": hooks(client)}
