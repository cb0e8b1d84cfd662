"""A scenario: a long conversation with planted facts, and the questions that check them."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SCENARIOS = Path(__file__).with_name("scenarios")
BRIEF_CHARS, PROMPT_CHARS = 2000, 1000


@dataclass(frozen=True)
class Scenario:
    name: str
    messages: list[Json]
    facts: dict[str, Json]
    checkpoints: list[Json]
    noise: list[Json]
    unrelated: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Scenario":
        checks = json.loads((folder / "checks.json").read_bytes())
        return cls(
            folder.name,
            [json.loads(line) for line in (folder / "turns.jsonl").read_bytes().splitlines()],
            {fact["id"]: fact for fact in json.loads((folder / "facts.json").read_bytes())},
            checks["checkpoints"],
            checks["noise"],
            checks["unrelated"],
        )

    @property
    def now(self) -> datetime:
        return datetime.fromisoformat(self.messages[-1]["time"])

    def latest(self, fact: Json) -> Json:
        return self.latest(self.facts[fact["superseded_by"]]) if fact["superseded_by"] else fact

    def passes_as_current(self, lines: list[str], old: Json) -> bool:
        unmarked = [line for line in lines if "superseded" not in line.lower()]
        return any(holds(line, old) and not holds(line, self.latest(old)) for line in unmarked)

    def is_answerable(self, checkpoint: Json, text: str) -> bool:
        """Every fact that it needs is in the text, and no replaced one passes as current."""
        lines = text.splitlines()
        current = "\n".join(line for line in lines if "superseded" not in line.lower())
        needed = [self.facts[fact_id] for fact_id in checkpoint["facts"]]
        is_stale = any(self.passes_as_current(lines, self.facts[fact_id]) for fact_id in checkpoint["stale"])
        return not is_stale and all(holds(text if fact["superseded_by"] else current, fact) for fact in needed)


def holds(text: str, item: Json, groups: int | None = None) -> bool:
    """`marks` are groups of alternatives; the text needs one of each."""
    return all(any(mark.casefold() in text.casefold() for mark in group) for group in item["marks"][:groups])


def all_scenarios() -> list[Scenario]:
    return [Scenario.read(folder) for folder in sorted(SCENARIOS.iterdir())]
