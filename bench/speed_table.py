"""The installed hooks as whole processes, against `python -c pass`; and how consolidating and ingesting scale."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, count
from pathlib import Path

from bench.client import Client
from bench.scenario import SCENARIOS, Json, Scenario
from memory_skills import Memory
from memory_skills.store.layout import CATEGORIES
from training.corpus import rows

ROUNDS = 15
PROMPT = "How do we deploy the billing service to staging, and who reviews the database migration?"


@cache
def _corpus() -> list[list[str]]:
    return rows("sentences/en*.tsv")


def sentences(lasting: bool | None, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Endless text with natural word frequencies: corpus sentences, with a third of their long words swapped."""
    chance = random.Random(seed)
    frames = [row for row in _corpus() if lasting in (None, row[0] in CATEGORIES)]
    pool = [word for _, text in frames for word in text.split() if len(word) > 5]
    while True:
        label, text = chance.choice(frames)
        words = [chance.choice(pool) if len(word) > 5 and chance.random() < 0.33 else word for word in text.split()]
        yield label, f"{' '.join(words).rstrip('.')} on {chance.choice(pool).strip('.,?')}-{chance.randrange(1000)}."


def long_prompt() -> str:
    talk = (text for _, text in sentences(lasting=False, seed=1))
    parts = [next(talk) for _ in range(200)]
    return " ".join(part for part, length in zip(parts, accumulate(map(len, parts)), strict=True) if length < 4000)


def filled(folder: Path, facts: int) -> Client:
    """A store with this many facts, and a journal of 2,000 turns."""
    client = Client(folder)
    memory, source = Memory.open(folder), sentences(lasting=True)
    bullets = [next(source) for _ in range(facts)]
    for category in CATEGORIES:
        with (memory.path / f"memory-{category}" / "SKILL.md").open("a", encoding="utf-8") as file:
            file.writelines(f"- {text} (2026-01-05)\n" for label, text in bullets if label == category)
    memory.record(turns(2000, lasting=False))
    memory.consolidate()
    return client


def turns(number: int, lasting: bool | None = None) -> list[Json]:
    source = sentences(lasting, seed=2)
    return [
        {
            "session": f"s{n // 20}",
            "time": 1_770_000_000 + 60 * n,
            "role": "assistant" if n % 2 else "user",
            "content": next(source)[1],
        }
        for n in range(number)
    ]


def run_timed(command: list[str], stdin: bytes, client: Client) -> tuple[float, bytes]:
    start = time.perf_counter()
    result = subprocess.run(
        command, input=stdin, env=client.environment, cwd=client.project, capture_output=True, check=True
    )
    return time.perf_counter() - start, result.stdout


def peak_megabytes(command: list[str], stdin: bytes, client: Client) -> float:
    """Measured from a small parent, since a child's peak starts at its parent's size."""
    script = (
        "import resource,subprocess,sys; subprocess.run(sys.argv[1:], "
        "stdout=subprocess.DEVNULL); print(resource.getrusage(-1).ru_maxrss)"
    )
    peak = int(run_timed([sys.executable, "-c", script, *command], stdin, client)[1])
    return round(peak / (1e6 if sys.platform == "darwin" else 1e3), 1)


def ratio(
    command: list[str], payload: Callable[[], bytes], client: Client, settle: Callable[[], object], speaks: bool
) -> Json:
    """Interleaved with the bare interpreter, so that the machine's mood affects both alike."""
    bare, timed = [], []
    for _ in range(ROUNDS):
        bare.append(run_timed([sys.executable, "-c", "pass"], b"", client)[0])
        seconds, output = run_timed(command, payload(), client)
        if speaks and not output:
            raise SystemExit(f"{command} loaded nothing, so its time would mean nothing.")
        timed.append(seconds)
        settle()
    median, megabytes = statistics.median(timed), peak_megabytes(command, payload(), client)
    settle()
    return {"ratio": round(median / statistics.median(bare), 2), "ms": round(1000 * median, 1), "mb": megabytes}


def hooks(client: Client) -> Json:
    sessions = (f"timed-{number}" for number in count())
    cases = {
        "prompt": ("UserPromptSubmit", {"prompt": PROMPT}),
        "long prompt": ("UserPromptSubmit", {"prompt": f"{long_prompt()} {PROMPT}"}),
        "session start": ("SessionStart", {"source": "startup"}),
        "turn end": ("Stop", {"last_assistant_message": "Done; the tests pass."}),
    }

    def measure(event: str, fields: dict[str, str]) -> Json:
        def payload() -> bytes:
            return client.payload(event, next(sessions), **fields)

        return ratio(client.command, payload, client, lambda: client.end_session("settle"), speaks=event != "Stop")

    return {name: measure(*case) for name, case in cases.items()}


def consolidating(client: Client) -> float:
    """The median over a scenario's first sessions, in this process, so that start-up cannot flatter the ratio."""
    memory, messages = Memory.open(client.project), Scenario.read(SCENARIOS / "backend").messages
    times = []
    for session in list(dict.fromkeys(message["session"] for message in messages))[:9]:
        memory.record(message for message in messages if message["session"] == session)
        start = time.perf_counter()
        memory.consolidate()
        times.append(time.perf_counter() - start)
    return round(statistics.median(times), 3)


def ingesting(folder: Path, number: int) -> float:
    client, data = Client(folder), "\n".join(map(json.dumps, turns(number))).encode()
    memskills = [sys.executable, "-m", "memory_skills"]
    return round(
        run_timed([*memskills, "ingest", "-"], data, client)[0]
        + run_timed([*memskills, "consolidate"], b"", client)[0],
        2,
    )


def measure_speed(sizes: list[int]) -> Json:
    os.environ["MEMSKILLS_MODEL"] = "offline"
    figures: Json = {"hooks": {}, "consolidate_seconds": {}}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for size in sizes:
            client = filled(Path(scratch, f"facts-{size}"), size)
            figures["hooks"][size] = hooks(client)
            figures["consolidate_seconds"][size] = consolidating(client)
        figures["ingest_seconds"] = {
            number: ingesting(Path(scratch, f"turns-{number}"), number) for number in (1000, 10_000)
        }
    return figures
