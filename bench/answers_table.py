"""The whole benchmark as an agent meets it: played through the hooks, and read from only what loads."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from pathlib import Path
from string import Template

from bench.client import Client
from bench.scenario import Json, Scenario, holds
from memory_skills import Memory
from memory_skills.store.files import append_rows, read_rows
from memory_skills.text.plain import digest

PROMPTS = Path(__file__).with_name("prompts")
_DECLINES = (
    r"(?i)\b(?:don'?t|do not|doesn'?t|does not|didn'?t|did not|can'?t|cannot|unable to) (?:\w+ ){0,2}?"
    r"(?:know|have|say|mention|specify|state|record|provide|determine|tell|find|recall|include)"
    r"|\b(?:not|never|n't) (?:been |explicitly )?(?:recorded|mentioned|specified|stated|provided|known|available|told)"
    r"|\bno (?:information|record|mention)|\bunknown\b"
)

Ask = Callable[[str, str, int], str]


def remembering_model(model: str, api_base: str | None, log: Path) -> Ask:
    """Each reply is saved as it comes, so that an interrupted run resumes where it stopped."""
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    import litellm

    log.parent.mkdir(exist_ok=True)
    known = {row["key"]: row["reply"] for row, _ in read_rows(log) if row}
    key_for_local = {"api_key": os.environ.get("OPENAI_API_KEY", "none")} if api_base else {}

    def ask(system: str, user: str, max_tokens: int) -> str:
        key = digest(model, system, user)
        if key not in known:
            messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
            response = litellm.completion(
                model,
                messages,
                api_base=api_base,
                temperature=0,
                max_tokens=max_tokens,
                drop_params=True,
                timeout=3000,
                **key_for_local,
            )
            known[key] = (response.choices[0].message.content or "").strip()
            append_rows(log, [{"key": key, "reply": known[key]}])
        return str(known[key])

    return ask


def play(scenario: Scenario, client: Client) -> None:
    """Through the hooks, with the engine that MEMSKILLS_MODEL names."""
    for session, messages in groupby(scenario.messages, key=lambda message: str(message["session"])):
        for number, message in enumerate(messages):
            client.set_clock(message["time"])
            if not number:
                client.fire("SessionStart", session, source="startup")
            event, field = (
                ("UserPromptSubmit", "prompt") if message["role"] == "user" else ("Stop", "last_assistant_message")
            )
            client.fire(event, session, **{field: message["content"]})
        client.end_session(session)
    # From here on nothing is recorded, so that one question cannot help the next.
    client.run("pause")


def loaded_texts(scenario: Scenario, played: Path) -> dict[str, tuple[str, str]]:
    """For each checkpoint, what a new session's start and its prompt inject. A finished play is not repeated."""
    if not (played.is_dir() and Memory.open(played).is_paused):
        shutil.rmtree(played, ignore_errors=True)
        play(scenario, Client(played))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        client = Client(shutil.copytree(played, Path(scratch, "project"), symlinks=True))
        client.set_clock(scenario.messages[-1]["time"])
        checks = scenario.checkpoints
        # All starts first: a fact that one question has used would rise in the next one's brief.
        briefs = [client.fire("SessionStart", check["id"], source="startup") for check in checks]
        return {
            check["id"]: (brief, client.fire("UserPromptSubmit", check["id"], prompt=check["question"]))
            for check, brief in zip(checks, briefs, strict=True)
        }


def passes_by_rules(scenario: Scenario, check: Json, answer: str) -> bool:
    """An abstention declines. Any other answer has every number and name of the gold one that the question lacks."""
    declines = re.search(_DECLINES, answer) is not None
    if check["type"] == "abstention":
        return declines
    facts = [scenario.facts[fact_id] for fact_id in check["facts"]]
    groups = [{"marks": [group]} for fact in facts for group in fact["marks"]]
    needed = [group for group in groups if holds(check["answer"], group) and not holds(check["question"], group)]
    return not declines and (
        all(holds(answer, group) for group in needed) if needed else any(holds(answer, g) for g in groups)
    )


def answered(scenario: Scenario, check: Json, context: tuple[str, str], ask: Ask) -> Json:
    reader = _prompt("reader").substitute(today=scenario.now.date(), brief=context[0]).strip()
    return {
        "id": check["id"],
        "type": check["type"],
        "answer": ask(reader, f"{context[1]}\n\n{check['question']}".strip(), 120),
    }


def judged(scenario: Scenario, check: Json, row: Json, ask: Ask) -> Json:
    case = json.dumps(
        {"question": check["question"], "reference": check["answer"], "answer": row["answer"]}, ensure_ascii=False
    )
    verdict = ask(_prompt("judge").template, case, 3)
    return row | {"rules": passes_by_rules(scenario, check, row["answer"]), "judge": verdict.lower().startswith("yes")}


def measure_answers(scenario: Scenario, played: Path, reader: Ask, judge: Ask) -> Json:
    loaded, checks = loaded_texts(scenario, played), scenario.checkpoints
    with ThreadPoolExecutor(len(checks)) as pool:
        # The control goes first, in case the reader can recall earlier requests.
        without = list(pool.map(lambda check: answered(scenario, check, ("", ""), reader), checks))
        with_memory = list(pool.map(lambda check: answered(scenario, check, loaded[check["id"]], reader), checks))
        return {
            name: _totals(list(pool.map(lambda check, row: judged(scenario, check, row, judge), checks, rows)))
            for name, rows in (("memskills", with_memory), ("no memory", without))
        }


def _totals(rows: list[Json]) -> Json:
    groups = {
        kind: [row for row in rows if kind in ("all", row["type"])] for kind in ("all", *(row["type"] for row in rows))
    }
    passed = {
        kind: {"of": len(some), **{by: sum(row[by] for row in some) for by in ("rules", "judge")}}
        for kind, some in groups.items()
    }
    return {"passed": passed, "answers": rows}


@cache
def _prompt(name: str) -> Template:
    return Template((PROMPTS / f"{name}.md").read_text("utf-8"))
