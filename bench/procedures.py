"""Which sessions yield a skill: `python -m bench.procedures FOLDER`, with a model in MEMSKILLS_MODEL.

Only the requests about procedures go to the model. Each draft is printed, and then approved.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

from memory_skills import Memory
from memory_skills.learn.model import litellm_call
from memory_skills.learn.model.replies import Reply, Request
from memory_skills.store.settings import Settings


def replay(path: Path, counts: Counter[str]) -> None:
    messages = [json.loads(line) for line in path.read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as root, patch.dict(os.environ, MEMSKILLS_HOME=f"{root}/home"):
        Path(root, "project", ".git").mkdir(parents=True)
        memory = Memory.init(Path(root, "project"))
        for name, session in groupby(messages, lambda message: message["session"]):
            memory.record(list(session))
            memory.consolidate()
            counts["sessions"] += 1
            for draft in memory.pending_skills():
                counts["changes" if draft.current else "skills"] += 1
                print(f"=== {path}, session {name}", *(f"{sign} {line}" for sign, line in draft.lines), sep="\n")
                memory.approve_skill(draft)
    counts["turns"] += sum(message["role"] == "user" for message in messages)


def main(folder: str) -> None:
    counts, ask = Counter[str](), litellm_call.ask_litellm

    def only_procedures(settings: Settings, request: Request) -> Reply:
        if "episode" not in json.loads(request.data):
            return Reply('{"notes": [], "drop": []}', 0)
        reply = ask(settings, request)
        counts.update(requests=1, tokens=reply.tokens)
        return reply

    with patch.object(litellm_call, "ask_litellm", only_procedures):
        for path in sorted(Path(folder).rglob("*.jsonl")):
            replay(path, counts)
    print(dict(counts))


if __name__ == "__main__":
    main(sys.argv[1])
