"""Firing an agent's installed hooks on a throwaway memory."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from memory_skills.edit import add
from memory_skills.hosts import Host
from memory_skills.hosts.install.parts import ANY_EVENT
from memory_skills.store import reports
from memory_skills.store.journal import Journal
from memory_skills.store.layout import Layout, locate
from memory_skills.store.settings import OFFLINE
from memory_skills.store.store import Store
from memory_skills.worker.wake import is_working

SAMPLE = "The Zephyr gateway always listens on port 7319."
_WORKER_SECONDS = 20


def fire_hooks(host: Host, commands: dict[str, str]) -> list[str]:
    """Run the installed commands on a throwaway memory. They exit 0 even when broken, so look for their effect."""
    with tempfile.TemporaryDirectory(prefix="memskills-doctor-", ignore_cleanup_errors=True) as folder:
        (Path(folder) / ".git").mkdir()
        trial = Store(locate(Path(folder)))
        trial.create()
        add.add(trial, add.drafted(SAMPLE, None, (), "user"))
        events = host.sample_events(Path(folder), "Which port does the Zephyr gateway use?")
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("MEMSKILLS_", "CLAUDE_"))
        } | {"MEMSKILLS_MODEL": OFFLINE}  # or the user's settings would have its worker call a model
        shell = [shutil.which("sh") or shutil.which("bash") or "sh", "-c"]
        faults, output = [], b""
        for event, payload in events.items():
            if not (command := commands.get(event) or commands.get(ANY_EVENT)):
                faults.append(f"no {event} hook is installed")
                continue
            try:
                data = json.dumps(payload).encode()
                result = subprocess.run(
                    [*shell, command], input=data, capture_output=True, env=environment, timeout=20, check=False
                )
            except subprocess.TimeoutExpired:
                faults.append(f"the {event} hook hangs")
                continue
            output += result.stdout
            if result.stderr or result.returncode:
                faults.append(f"the {event} hook failed ({result.stderr.decode('utf-8', 'replace').strip()[-200:]})")
        if not faults and not (b"7319" in output and Journal(trial.layout).sizes()):
            faults.append("the hooks ran, but recorded or loaded nothing")
        if not _has_finished(trial.layout):
            faults.append("the background worker does not start or does not finish")
    return faults if len(faults) < 4 else [*faults[:2], f"{len(faults) - 2} more hooks have faults"]


def _has_finished(layout: Layout) -> bool:
    """Wait for the worker that the hooks called, if they did. It would bring the throwaway folder back."""
    deadline = time.monotonic() + _WORKER_SECONDS
    while is_working(layout):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return not reports.last_failure(layout, "learning")
