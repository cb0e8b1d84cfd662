"""The installed hooks as whole processes, against `python -c pass`; and how consolidating and ingesting scale."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate, count, islice
from pathlib import Path
from unittest.mock import patch

from bench.client import Client
from bench.scenario import SCENARIOS, Json, Scenario
from memory_skills import Memory
from memory_skills.recall.indexing import refresh_index
from memory_skills.store.filenames import CATEGORIES, skill_file
from memory_skills.store.locating import locate
from memory_skills.worker.wake import is_working
from training.corpus import rows

ROUNDS = 15
MEMSKILLS = [sys.executable, "-m", "memory_skills"]
PROMPT = "How do we deploy the billing service to staging, and who reviews the database migration?"
ANSWER = "We deploy the billing service to staging with `make stage`, and Priya reviews each database migration."

_sessions = count()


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


def pasted(client: Client, facts: int) -> float:
    """The seconds that it takes to index this many typed bullets, commit them and sort them into topics."""
    source = sentences(lasting=True)
    bullets = [next(source) for _ in range(facts)]
    for category in CATEGORIES:
        _type(client.project, category, [text for label, text in bullets if label == category])
    return round(run_timed([*MEMSKILLS, "consolidate"], b"", client)[0], 2)


def _type(project: Path, category: str, texts: Iterable[str]) -> None:
    with (project / ".agents" / "skills" / skill_file(category)).open("a", encoding="utf-8") as file:
        file.writelines(f"- {text} (2026-01-05)\n" for text in texts)


def filled(folder: Path, facts: int) -> Client:
    """A store with this many facts, and a journal of 2,000 turns."""
    pasted(client := Client(folder), facts)
    ingesting(client, turns(2000, lasting=False))
    return client


def share(client: Client) -> None:
    """Commits knowledge and lessons to the repository, and adds a user store of 100 facts."""
    client.run("init", "--host", "claude", "--share")
    client.run("init", "--host", "claude", "--user")
    _type(client.project / "user", "preferences", (text for _, text in islice(sentences(lasting=True, seed=3), 100)))
    author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for arguments in (["add", ".agents"], [*author, "commit", "--message=Share the memory"]):
        run_timed(["git", *arguments], b"", client)
    client.run("consolidate")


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
    command: list[str],
    payload: Callable[[], bytes],
    client: Client,
    settle: Callable[[], object],
    speaks: bool,
    rounds: int = ROUNDS,
) -> Json:
    """Interleaved with the bare interpreter, so that the machine's mood affects both alike."""
    bare, timed = [], []
    for _ in range(rounds):
        bare.append(run_timed([sys.executable, "-c", "pass"], b"", client)[0])
        seconds, output = run_timed(command, payload(), client)
        if speaks and not output:
            raise SystemExit(f"{command} loaded nothing for {payload()[-200:]!r}, so its time would mean nothing.")
        timed.append(seconds)
        settle()
    median, megabytes = statistics.median(timed), peak_megabytes(command, payload(), client)
    settle()
    return {"ratio": round(median / statistics.median(bare), 2), "ms": round(1000 * median, 1), "mb": megabytes}


def hooks(client: Client) -> Json:
    client.run("add", ANSWER)  # a hook that has nothing to say does less
    opened = {"tool_name": "Read", "tool_input": {"file_path": str(client.project / "unmentioned.py")}}
    return {
        "prompt": _hook(client, "UserPromptSubmit", {"prompt": PROMPT}),
        "long prompt": _hook(client, "UserPromptSubmit", {"prompt": f"{long_prompt()} {PROMPT}"}),
        "session start": _hook(client, "SessionStart", {"source": "startup"}),
        "turn end": _hook(client, "Stop", {"last_assistant_message": "Done; the tests pass."}),
        "file, nothing to say": _hook(client, "PostToolUse", opened),
    }


def shared_hooks(client: Client) -> Json:
    """Also the first prompt after someone else has added a fact, which that hook has to index."""
    news = (text for _, text in sentences(lasting=True, seed=4))

    def after_news(project: Path, category: str) -> Json:
        return _hook(client, "UserPromptSubmit", {"prompt": PROMPT}, lambda: _type(project, category, [next(news)]), 3)

    return {
        "prompt": _hook(client, "UserPromptSubmit", {"prompt": PROMPT}),
        "session start": _hook(client, "SessionStart", {"source": "startup"}),
        "prompt after a change in the user store": after_news(client.project / "user", "preferences"),
        "prompt after a change in the team's files": after_news(client.project, "knowledge"),
    }


def _hook(client: Client, event: str, fields: Json, prepare: Callable[[], object] = bool, rounds: int = ROUNDS) -> Json:
    def payload() -> bytes:
        prepare()
        return client.payload(event, f"timed-{next(_sessions)}", **fields)

    def settle() -> None:
        """The worker leaves the index current after each turn. A whole worker for each round would take minutes."""
        if is_working(layout := locate(client.project)):
            client.end_session("settle")
        with patch.dict(os.environ, client.environment):
            refresh_index(layout)

    client.end_session("settle")
    speaks = event == "SessionStart" or fields.get("prompt") == PROMPT
    return ratio(client.command, payload, client, settle, speaks, rounds)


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


def ingesting(client: Client, messages: list[Json]) -> float:
    recording = run_timed([*MEMSKILLS, "ingest", "-"], "\n".join(map(json.dumps, messages)).encode(), client)[0]
    return round(recording + run_timed([*MEMSKILLS, "consolidate"], b"", client)[0], 2)


def measure_speed(sizes: list[int], older: Path | None = None, talk: int = 10_000) -> Json:
    """`older` is a checkout that takes the largest paste and the `talk` turns too."""
    os.environ["MEMSKILLS_MODEL"] = "offline"
    figures: Json = defaultdict(dict)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for size in sizes:
            client = Client(Path(scratch, f"facts-{size}"))
            figures["paste_seconds"][size] = pasted(client, size)
            ingesting(client, turns(2000, lasting=False))
            figures["hooks"][size] = hooks(client)
            with patch.dict(os.environ, client.environment):
                figures["consolidate_seconds"][size] = consolidating(client)
            share(client)
            figures["hooks_with_shared_and_user_store"][size] = shared_hooks(client)
        for number in (talk // 10, talk):
            figures["ingest_seconds"][number] = ingesting(Client(Path(scratch, f"turns-{number}")), turns(number))
        if older:
            ingest = ingesting(Client(Path(scratch, "older-turns"), older), turns(talk))
            paste = pasted(Client(Path(scratch, "older-facts"), older), max(sizes))
            figures["older"] = {"ingest_seconds": {talk: ingest}, "paste_seconds": {max(sizes): paste}}
            figures["times_faster"] = {
                "ingest": round(ingest / figures["ingest_seconds"][talk], 2),
                "paste": round(paste / figures["paste_seconds"][max(sizes)], 2),
            }
    return dict(figures)
