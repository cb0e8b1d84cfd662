"""Many users of one app in one process: what a request costs beside one user's, and what the process keeps."""

import os
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from bench.scenario import Json
from bench.speed_table import sentences
from memory_skills import Memory
from memory_skills.store.filenames import skill_file

FACTS, ROUNDS = 100, 3


def _fill(root: Path, users: int) -> None:
    source = sentences(lasting=True)
    for user in range(users):
        memory = Memory.for_user(root, user)
        with (memory.path / skill_file("knowledge")).open("a", encoding="utf-8") as file:
            file.writelines(f"- {text} (2026-01-05)\n" for _, text in islice(source, FACTS))
        memory.load("Hello")  # commits and indexes them


def _request(root: Path, user: int, prompt: str) -> tuple[float, bool]:
    start = time.perf_counter()
    context = Memory.for_user(root, user).load(prompt)
    return time.perf_counter() - start, bool(context.text)


def _round(one: Path, many: Path, users: int, seed: int) -> Json:
    """Each user once, with a prompt of its own, in turn with the lone user."""
    prompts = (text for _, text in sentences(lasting=None, seed=seed))
    pairs = [(_request(one, 0, next(prompts)), _request(many, user, next(prompts))) for user in range(users)]
    alone, among = (statistics.median(seconds for seconds, _ in some) for some in zip(*pairs, strict=True))
    return {
        "one_user_ms": round(1000 * alone, 1),
        "many_users_ms": round(1000 * among, 1),
        "ratio": round(among / alone, 2),
        "loads_with_text": sum(has_text for _, (_, has_text) in pairs),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "open_files": len(os.listdir("/dev/fd")),
    }


def measure_users(users: int) -> Json:
    with tempfile.TemporaryDirectory() as scratch:
        one, many = Path(scratch, "one"), Path(scratch, "many")
        with ProcessPoolExecutor(1) as apart:  # so that filling adds nothing to this process's memory
            list(apart.map(_fill, (one, many), (1, users)))
        return {"users": users, "facts": FACTS, "rounds": [_round(one, many, users, n + 1) for n in range(ROUNDS)]}
