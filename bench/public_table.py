"""LoCoMo, LongMemEval and PrefEval: is the answer in the loaded text? The data is read from paths that you give."""

import json
import random
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from bench.results import percent
from bench.scenario import Json
from bench.systems import System, content_words

Build = Callable[[list[Json]], System]


class Question(NamedTuple):
    text: str
    answer: str
    evidence: str
    now: datetime


History = tuple[list[Json], list[Question]]


def locomo(path: Path, build: Build) -> Json:
    return _answer_in_context(map(_conversation, json.loads(path.read_bytes())), build)


def longmemeval(path: Path, build: Build) -> Json:
    """All answer-bearing turns in one store, a session each, so that the other questions' evidence distracts."""
    turns: dict[str, Json] = {}
    questions = []
    for item in json.loads(path.read_bytes()):
        if "_abs" not in item["question_id"]:
            own = [(_noon(session["date"]), turn) for session in item["evidence_sessions"] for turn in session["turns"]]
            turns |= {turn["content"]: {"time": day.isoformat(), **turn} for day, turn in own}
            evidence = " ".join(turn["content"] for _, turn in own)
            questions.append(Question(item["question"], str(item["answer"]), evidence, _noon(item["question_date"])))
    ordered = sorted(turns.values(), key=lambda turn: (turn["time"], turn["content"]))
    return _answer_in_context([([{"session": f"s{n}", **turn} for n, turn in enumerate(ordered)], questions)], build)


def prefeval(folder: Path, build: Build) -> Json:
    """All preferences in one store. A later request has to load its own, with which it shares few words."""
    pairs = [pair for file in sorted(folder.glob("*.json")) for pair in json.loads(file.read_bytes())]
    stated = sorted({pair["preference"] for pair in pairs})
    random.Random(0).shuffle(stated)
    now = datetime(2026, 1, 5, 12, tzinfo=UTC)
    system = build(
        [
            {"session": f"s{n // 10}", "time": now.isoformat(), "role": "user", "content": text}
            for n, text in enumerate(stated)
        ]
    )

    def is_loaded(pair: Json) -> bool:
        wanted, lines = set(content_words(pair["preference"])), system.load(pair["question"], 4000, now).splitlines()
        return any(len(wanted & set(content_words(line))) >= 0.8 * len(wanted) for line in lines)

    return {"questions": len(pairs), "at_4000": percent(map(is_loaded, pairs))}


def _answer_in_context(histories: Iterable[History], build: Build) -> Json:
    """Among the questions whose evidence has every word of the answer, the share whose loaded text has too."""
    found: dict[int, list[bool]] = {8000: [], 2000: []}
    for messages, questions in histories:
        system = build(messages)
        for question in questions:
            wanted = set(content_words(question.answer))
            if wanted and wanted <= set(content_words(question.evidence)):
                for budget, hits in found.items():
                    hits.append(wanted <= set(content_words(system.load(question.text, budget, question.now))))
    return {"questions": len(found[8000]), **{f"at_{budget}": percent(hits) for budget, hits in found.items()}}


def _conversation(sample: Json) -> History:
    talk, messages, said = sample["conversation"], [], {}
    for key in sorted((key for key in talk if re.fullmatch(r"session_\d+", key)), key=lambda key: int(key[8:])):
        time = datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in talk[key]:
            text = turn["text"] + (f" (photo: {turn['blip_caption']})" if turn.get("blip_caption") else "")
            said[turn["dia_id"]] = f"{turn['speaker']}: {text}"
            messages.append(
                {"session": key, "time": time.isoformat(), "role": "user", "name": turn["speaker"], "content": text}
            )

    def evidence(item: Json) -> str:
        cited = re.findall(r"D:?(\d+):(\d+)", " ".join(map(str, item["evidence"])))
        return " ".join(said.get(f"D{int(session)}:{int(turn)}", "") for session, turn in cited)

    # Category 5 holds the questions that have no answer.
    return messages, [
        Question(q["question"], str(q["answer"]), evidence(q), time) for q in sample["qa"] if q["category"] < 5
    ]


def _noon(stamp: str) -> datetime:
    return datetime.strptime(stamp[:10], "%Y/%m/%d").replace(hour=12, tzinfo=UTC)
