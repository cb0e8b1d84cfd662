"""Writing a table's figures as JSON, with the machine that they came from."""

import json
import os
import platform
from collections.abc import Iterable
from pathlib import Path

from bench.scenario import Json

RESULTS = Path(__file__).with_name("results")


def percent(flags: Iterable[object]) -> float:
    outcomes = [bool(flag) for flag in flags]
    return round(100 * sum(outcomes) / len(outcomes), 1) if outcomes else 0.0


def save(table: str, figures: Json) -> None:
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    text = json.dumps({"machine": machine, **figures}, indent=1, ensure_ascii=False) + "\n"
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{table}.json").write_text(text, "utf-8")
    print(text)
