"""`memskills ui` as a process of its own."""

import re
import subprocess
from contextlib import contextmanager

import httpx

from tests.driver import MEMSKILLS


@contextmanager
def served(project, *options, program=MEMSKILLS):
    """Yields the address that it prints."""
    command = [*program, "ui", *(options or ["--no-open"])]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=project.path, **pipes) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
        errors = server.stderr.read()
    assert "Traceback" not in errors, errors


def origin_of(address):
    return address.partition("/?")[0]


def home_of(opened):
    """The address under which the links of this response lie."""
    return str(opened.url.join(re.search(r'data-root="(.*?)"', opened.text)[1] + "/"))


def overview(project, query=""):
    with served(project) as address:
        return httpx.get(address.replace("/?", f"/overview?{query}&"), timeout=120).text
