"""How long the page takes to answer, over HTTP, on a large memory."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from bench.client import Client
from bench.scenario import Json
from bench.speed_table import PROMPT, ROUNDS, filled
from memory_skills import Memory


def measure_page(sizes: list[int]) -> Json:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return {str(size): _milliseconds(filled(Path(scratch, f"facts-{size}"), size)) for size in sizes}


def _milliseconds(client: Client) -> Json:
    paths = {
        "list": "/",
        "search": "/?q=deploy+stag",
        "one fact": f"/facts/{Memory.open(client.project).facts()[-1].id}",
        "history": "/history",
        "preview": f"/preview?prompt={PROMPT}",
        "overview": "/overview",
    }
    with _served(client) as browser:
        figures = {
            name: _median([browser.build_request("GET", path)] * ROUNDS, browser) for name, path in paths.items()
        }
        forms = [{"text": f"The relay {number} listens on port {9000 + number}."} for number in range(ROUNDS)]
        return figures | {"add": _median([browser.build_request("POST", "/add", data=form) for form in forms], browser)}


@contextmanager
def _served(client: Client) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "memory_skills", "ui", "--no-open"]
    with subprocess.Popen(command, cwd=client.project, env=client.environment, stdout=subprocess.PIPE) as server:
        assert server.stdout
        address = server.stdout.readline().decode().strip()
        origin = address.partition("/?")[0]
        try:
            with httpx.Client(base_url=origin, headers={"Origin": origin}, timeout=120, trust_env=False) as browser:
                browser.base_url = httpx.URL(origin + browser.get(address).text.split('data-root="')[1].split('"')[0])
                yield browser
        finally:
            server.terminate()


def _median(requests: list[httpx.Request], browser: httpx.Client) -> int:
    times = []
    for request in requests:
        start = time.perf_counter()
        browser.send(request, follow_redirects=True).raise_for_status()
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times))
