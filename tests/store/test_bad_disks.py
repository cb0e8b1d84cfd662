"""Full and read-only disks."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from memory_skills import MemskillsError
from memory_skills.recall.indexing import index_path
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from tests.driver import MEMSKILLS, Project, context_of, remember, texts, unrelated
from tests.recording import recorded_texts

QUAY = "Quay runs on port 7100."
LEDGER = "Oona owns the ledger."
KOTLIN = "Billing is written in Kotlin."
ASK = "Which port does Quay run on?"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions or limits")


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a small file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder, spare=0):
    with (folder / "filler").open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(4096))
        file.truncate(file.tell() - spare)
    yield
    (folder / "filler").unlink()


def test_on_a_full_disk_writes_are_refused_loading_works_and_the_user_is_told(small_disk):
    project = Project.create(small_disk / "project")
    project.init().add(QUAY)
    with filled(small_disk):
        assert "No space left" in project.run("add", LEDGER, exits=1).stderr
        reply = project.hook("UserPromptSubmit", prompt=ASK)
        assert "7100" in context_of(reply) and "No space left" in reply["systemMessage"]
        assert "is full" in " ".join(project.memory.status().problems)
    project.memory.add(KOTLIN)
    assert sorted(texts(project.memory)) == [KOTLIN, QUAY]


def test_a_disk_that_fills_up_at_any_point_of_a_consolidation_loses_nothing(small_disk):
    project = Project.create(small_disk / "project")
    memory, spares = project.init(), range(0, 130_000, 12_288)
    refused = []
    for number, spare in enumerate(spares):
        memory.record([remember(unrelated(number))])
        with filled(small_disk, spare):
            try:
                memory.consolidate()
            except (OSError, MemskillsError):
                refused.append(spare)
        memory.consolidate()
        assert sorted(texts(memory)) == sorted(map(unrelated, range(number + 1)))
    assert refused and Store(locate(project.path)).history.is_sound()


@posix_only
def test_a_write_that_is_cut_short_is_reported_and_can_be_repeated(project):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    said = [remember(unrelated(number)) for number in range(20)]
    lines = "\n".join(map(json.dumps, said))
    assert "too large" in project.run("ingest", "-", stdin=lines, exits=1, preexec_fn=limit).stderr
    project.memory.record(said)
    assert sorted(recorded_texts(project)) == sorted(row["content"] for row in said)


@pytest.fixture
def make_read_only(project, monkeypatch):
    """Takes away the write permissions. Commands run by root first give up the right to ignore them."""
    if os.geteuid() == 0:
        drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which("setpriv") or subprocess.run([*drop, "true"], capture_output=True).returncode:
            pytest.skip("root can write anywhere")
        monkeypatch.setattr("tests.driver.MEMSKILLS", [*drop, *MEMSKILLS])
    yield lambda: subprocess.run(["chmod", "-R", "a-w", project.path], check=True)
    subprocess.run(["chmod", "-R", "u+w", project.path], check=True)


@posix_only
@pytest.mark.parametrize("index", ["stale", "damaged"])
def test_a_read_only_memory_loads_blocks_no_prompt_and_says_what_is_wrong(project, make_read_only, index):
    project.memory.add(LEDGER)
    with project.skill("knowledge").open("a") as file:
        file.write(f"- {QUAY}\n")
    if index == "damaged":
        index_path(locate(project.path)).write_bytes(b"not a database" * 1000)
    make_read_only()

    for reply in (project.hook("SessionStart"), project.hook("UserPromptSubmit", prompt=ASK)):
        assert "7100" in context_of(reply) and "Permission denied" in reply["systemMessage"]
    assert project.hook("Stop", last_assistant_message="Still to do: the tests.") == {}
    assert "Permission denied" in project.run("add", KOTLIN, exits=1).stderr
    assert "not a writable folder" in project.run("status").stdout
