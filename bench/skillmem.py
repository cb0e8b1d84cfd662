"""The peer for the speed table: skillmem, installed in a virtualenv of its own and given the same facts."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.client import Client
from bench.scenario import Json
from bench.speed_table import PROMPT, ratio, sentences

REQUIREMENT = "skillmem==0.13.*"
MAX_FACTS = 10_000  # it imports one file for each, which takes too long beyond this


def measure_skillmem(sizes: list[int]) -> Json:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        subprocess.run([sys.executable, "-m", "venv", scratch / "peer"], check=True)
        subprocess.run([scratch / "peer" / "bin" / "pip", "install", "-q", REQUIREMENT], check=True)
        program = str(scratch / "peer" / "bin" / "skillmem")
        return {str(size): _prompt_hook(program, scratch / f"peer-{size}", size) for size in sizes if size <= MAX_FACTS}


def _prompt_hook(program: str, folder: Path, size: int) -> Json:
    client, source = Client(folder), sentences(lasting=True)
    client.environment["SKILLMEM_DB"] = str(folder / "peer.db")
    (folder / "notes").mkdir()
    for number in range(size):
        text = next(source)[1]
        note = f"---\nname: note-{number}\ndescription: {json.dumps(text)}\ntype: feedback\n---\n{text}\n"
        (folder / "notes" / f"note-{number}.md").write_text(note, "utf-8")
    # Its other importer needs a person at a terminal. What this one imports is unapproved, and may not be injected.
    command = [program, "migrate", "--source", str(folder / "notes")]
    subprocess.run(command, env=client.environment, capture_output=True, check=True)
    sessions = iter(range(1000))

    def payload() -> bytes:
        return client.payload("UserPromptSubmit", f"timed-{next(sessions)}", prompt=PROMPT)

    return ratio([program, "hook", "auto-recall"], payload, client, settle=lambda: None, speaks=False)
