"""What is stored and loaded when labelled conversations with coding agents are replayed, a session at a time."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

from bench.scenario import Json, holds
from memory_skills import Memory

FIELD = Path(__file__).with_name("field")

_LONGEST = 320  # characters; a longer line is a copy of the talk, and has any marks by chance

Show = Callable[[str], None]


@dataclass(frozen=True)
class Conversation:
    name: str
    messages: list[Json]  # each with its `turn`, whose time no other turn has
    labels: list[Json]
    needs: dict[int, list[str]]  # by turn: the labels that would help

    @classmethod
    def read(cls, folder: Path) -> "Conversation":
        labels = json.loads((folder / "labels.json").read_bytes())
        messages = [json.loads(line) for line in (folder / "turns.jsonl").read_bytes().splitlines()]
        return cls(folder.name, messages, labels["facts"], {need["turn"]: need["facts"] for need in labels["needs"]})


def conversations_in(folder: Path, names: Iterable[str] = ()) -> list[Conversation]:
    found = [folder / name for name in names] or sorted(path.parent for path in folder.glob("*/labels.json"))
    return list(map(Conversation.read, found))


def bears_out(text: str, label: Json) -> bool:
    return len(text) <= _LONGEST and holds(text, label)


def measure_field(conversations: list[Conversation], show: Show = lambda line: None) -> Json:
    counts = sum((_replayed(conversation, show) for conversation in conversations), Counter[str]())

    def per(part: str, whole: str, scale: int = 100) -> float:
        return round(scale * counts[part] / max(counts[whole], 1), 1)

    return {
        "conversations": [conversation.name for conversation in conversations],
        "turns": counts["turns"],
        "stored": counts["stored"],
        "precision": per("sound", "stored"),
        "false_rules": per("false rules", "turns"),
        "kept_user": per("user kept", "user"),
        "kept_agent": per("agent kept", "agent"),
        "helped": per("needs met", "needs"),
        "sound_lines": per("sound lines", "lines"),
        "quiet": per("quiet prompts", "plain prompts"),
        "chars": per("chars", "prompts", 1),
        "tokens": per("tokens", "turns", 1),
    }


def _replayed(conversation: Conversation, show: Show) -> Counter[str]:
    show(conversation.name)
    counts = Counter(turns=conversation.messages[-1]["turn"])
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
        patch.dict(os.environ, MEMSKILLS_HOME=f"{root}/home"),
    ):
        Path(root, "project", ".git").mkdir(parents=True)
        memory = Memory.init(Path(root, "project"))
        for place, (_, messages) in enumerate(groupby(conversation.messages, lambda message: message["session"])):
            session = list(messages)
            counts += _loading(memory, conversation, session) if place else Counter()
            memory.record(session)
            memory.consolidate()
        return counts + _learning(memory, conversation, show) + Counter(tokens=memory.status().tokens_today)


def _loading(memory: Memory, conversation: Conversation, session: list[Json]) -> Counter[str]:
    """Against what earlier sessions taught. As with the hooks, a line is sent once and stays with the agent."""
    counts, now = Counter[str](), datetime.fromisoformat(session[0]["time"])
    told = memory.brief(now=now).text.splitlines()
    for prompt in (message for message in session if message["role"] == "user"):
        loaded = memory.load(prompt["content"], now=now).text.splitlines()
        new = [line for line in loaded if line.startswith("- ") and line not in told]
        told += new
        counts.update(prompts=1, chars=sum(map(len, new)), lines=len(new))
        counts["sound lines"] += sum(any(bears_out(line, label) for label in conversation.labels) for line in new)
        needed = [label for label in conversation.labels if label["id"] in conversation.needs.get(prompt["turn"], ())]
        for label in needed:
            counts["needs"] += 1
            counts["needs met"] += any(bears_out(line, label) and "superseded" not in line for line in told)
        counts.update({"plain prompts": not needed, "quiet prompts": not needed and not new})
    return counts


def _learning(memory: Memory, conversation: Conversation, show: Show) -> Counter[str]:
    turn_at = {datetime.fromisoformat(message["time"]): message["turn"] for message in conversation.messages}
    counts, unclaimed, kept = Counter[str](), list(conversation.labels), set()
    for fact in memory.facts():
        turns = {turn_at[datetime.fromisoformat(source.time)] for source in memory.why(fact).sources}
        fitting = [each for each in conversation.labels if turns & set(each["turns"]) and bears_out(fact.text, each)]
        kept |= {label["id"] for label in fitting}
        # A label vouches for one stored fact, so a repeat is junk.
        if label := next((label for label in fitting if label in unclaimed), None):
            unclaimed.remove(label)
        counts.update({"stored": 1, "sound": bool(label), "false rules": not label and fact.category == "preferences"})
        show(f"  {'kept' if label else 'JUNK'} {sorted(turns)} {fact.category}: {fact.text}")
    for label in (label for label in conversation.labels if label["worth"] == "must" and not label["replaced_by"]):
        counts.update({label["by"]: 1, f"{label['by']} kept": label["id"] in kept})
        if label["id"] not in kept:
            show(f"  MISSED {label['turns']} {label['by']}: {label['text']}")
    return counts
