"""Nothing acknowledged is lost: many writers, killed processes, bad disks and damaged files."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest
from skills_ref import validate

from memory_skills import MemskillsError
from memory_skills.learn.notes import scratch_notes
from memory_skills.recall.indexing import index_path
from memory_skills.store import journal, state
from memory_skills.store.cache import BOUNDARY, TURN
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.journal import Journal
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from memory_skills.worker import learning
from memory_skills.worker.__main__ import work
from tests.answers import asked, note, script, written
from tests.driver import MEMSKILLS, Project, context_of, message, tell, texts
from tests.test_properties import crashes, unrelated

QUAY, LEDGER, KOTLIN = "Quay runs on port 7100.", "Oona owns the ledger.", "Billing is written in Kotlin."
ASK = "Which port does Quay run on?"
# Says when its imports are done, so that the kill falls in the work.
CONSOLIDATE_FOREVER = """
from memory_skills import Memory
print(flush=True)
while True:
    Memory.init().consolidate()
"""

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions or limits")


def remember(text, day=1):
    return message(f"Remember that {text}", day)


def recorded(project):
    return [entry.message.content for entry in Journal(locate(project.path)).read({}) if entry.message]


def test_eight_writers_lose_nothing_while_consolidations_are_killed(bare_project):
    project, chance = bare_project, random.Random(4)
    ways = [
        lambda text: project.run("add", text),
        lambda text: project.run("ingest", "-", stdin=json.dumps(remember(text))),
        lambda text: project.turn(f"Remember that {text}", session=text),
    ]

    def write(writer):
        # A hook does nothing until there is a memory, so none of them comes first.
        for turn in range(3):
            ways[(writer % 2 + turn) % 3](unrelated(writer * 3 + turn))

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, writer) for writer in range(8)]
        while not all(writer.done() for writer in writers):
            command = [sys.executable, "-c", CONSOLIDATE_FOREVER]
            with subprocess.Popen(command, cwd=project.path, stdout=subprocess.PIPE) as victim:
                victim.stdout.readline()
                time.sleep(chance.uniform(0, 0.4))
                was_running = victim.poll() is None
                victim.kill()
            assert was_running
    for writer in writers:
        writer.result()
    project.end_session()
    project.memory.consolidate()

    assert sorted(texts(project.memory)) == sorted(map(unrelated, range(24)))
    assert len([text for text in recorded(project) if text.startswith("Remember")]) == 16
    assert [validate(project.skill(category).parent) for category in CATEGORIES] == [[]] * 4
    assert project.memory.status().problems == [] and Store(locate(project.path)).history.is_sound()


def test_twenty_saves_at_once_are_all_kept(project):
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda number: project.memory.add(unrelated(number)), range(20)))
    assert sorted(texts(project.memory)) == sorted(map(unrelated, range(20)))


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
    for number, spare in enumerate(spares):
        memory.record([remember(unrelated(number))])
        with filled(small_disk, spare), suppress(OSError, MemskillsError):
            memory.consolidate()
        memory.consolidate()
        assert sorted(texts(memory)) == sorted(map(unrelated, range(number + 1)))
    assert Store(locate(project.path)).history.is_sound()


@posix_only
def test_a_write_that_is_cut_short_is_reported_and_can_be_repeated(project):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    said = [remember(unrelated(number)) for number in range(20)]
    lines = "\n".join(map(json.dumps, said))
    assert "too large" in project.run("ingest", "-", stdin=lines, exits=1, preexec_fn=limit).stderr
    project.memory.record(said)
    assert sorted(recorded(project)) == sorted(row["content"] for row in said)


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


@pytest.mark.parametrize(
    "torn", [b'{"session": "s1", "ti', b"\0" * 50, b'{"time": "2026-0?-02", "role": "user", "content": "Remember x"}\n']
)
def test_a_torn_journal_line_costs_no_other_turn(project, torn):
    memory = project.memory
    memory.record([remember(QUAY)])
    with next(project.state.glob("journal/*")).open("ab") as file:
        file.write(torn)
    memory.consolidate()
    tell(memory, f"Remember that {LEDGER}")
    assert sorted(texts(memory)) == [LEDGER, QUAY] and memory.status().queued_turns == 0


@pytest.mark.parametrize("clear", [os.unlink, lambda path: os.truncate(path, 0)])
def test_turns_are_still_learned_after_someone_clears_the_journal(project, clear):
    tell(project.memory, f"Remember that {KOTLIN}")
    clear(next(project.state.glob("journal/*")))
    tell(project.memory, f"Remember that {LEDGER}")
    assert sorted(texts(project.memory)) == [KOTLIN, LEDGER]


def test_stale_git_locks_stop_no_commit(project):
    for name in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
        (project.state / "history" / ".git" / name).touch()
    (project.path / ".git" / "index.lock").touch()
    project.memory.add(QUAY)
    assert QUAY in project.memory.log()[0].subject and (project.path / ".git" / "index.lock").exists()


INDEX_DAMAGE = {
    "deleted": None,
    "emptied": lambda data: b"",
    "overwritten": lambda data: b"junk" * 5000,
    "cut short": lambda data: data[:6000],
    "zeroed pages": lambda data: data[:4096] + bytes(len(data) - 4096),
    "a changed value": lambda data: data.replace(b'"active"', b"'active'"),
    "a value that is not text": lambda data: data.replace(b"7100", b"\xff\xfe\xff\xfe"),
}


@pytest.mark.parametrize("damage", INDEX_DAMAGE)
def test_a_damaged_or_deleted_index_rebuilds_itself(project, damage):
    tell(project.memory, f"Remember that {QUAY}")
    path = index_path(locate(project.path))
    path.write_bytes(INDEX_DAMAGE[damage](path.read_bytes())) if INDEX_DAMAGE[damage] else path.unlink()
    assert "7100" in project.prompt(ASK)
    assert project.memory.record([remember(QUAY)]).added == 0 and project.memory.status().problems == []


def test_a_fact_saved_while_the_model_is_thinking_survives(project, model):
    project.memory.add(QUAY, "knowledge")
    moved = "Quay now runs on port 7200."

    def think(data):
        project.memory.add(LEDGER, "knowledge")
        with project.skill("knowledge").open("a") as file:
            file.write(f"- {KOTLIN}\n")
        return {"write": [written(moved, ["n1"], ["f1"])]}

    script(model, note(moved, moved), reconcile=think)
    project.memory.record([{"role": "user", "content": moved}])
    project.memory.consolidate()
    assert len(asked(model, "reconcile")) == 1 and sorted(texts(project.memory)) == [KOTLIN, LEDGER, moved]


def once_classified(act):
    """A progress callback that acts after the first plan is made, and before it is applied."""
    pending = [act]
    return lambda step, done, size: pending.pop()() if step == "Classifying" and pending else None


def test_a_fact_added_while_its_note_is_being_filed_is_there_once(memory):
    memory.record([remember(QUAY)])
    memory.consolidate(progress=once_classified(lambda: memory.add(QUAY)))
    assert texts(memory) == [QUAY]


def test_a_note_forgotten_while_it_is_being_filed_stays_forgotten_until_undone(project):
    memory, layout = project.memory, locate(project.path)
    memory.record([remember(QUAY)])
    memory.consolidate(progress=once_classified(lambda: memory.forget(scratch_notes(layout)[0].id)))
    assert texts(memory) == []
    memory.undo()
    memory.consolidate()
    assert texts(memory) == [QUAY]


@pytest.mark.parametrize("fault", [OSError(5, "Input/output error"), KeyError("a bug")])
@pytest.mark.parametrize("step", ["taking notes", "filing"])
def test_a_result_that_cannot_be_saved_is_tried_at_intervals_and_then_parked(project, monkeypatch, step, fault):
    layout, attempts, apply = locate(project.path), [], Store.apply

    def refuse(store, change):
        if step == "taking notes" or change.lines:
            attempts.append(seconds)
            raise fault
        apply(store, change)

    project.memory.record([remember(QUAY)])
    with monkeypatch.context() as patch:
        patch.setattr(Store, "apply", refuse)
        patch.setattr(learning, "wait_until_idle", lambda layout: None)
        # Each `work` starts from the files alone, as a new process does. Turns that go well reset nothing.
        for seconds in (0, 1, 20, 40, 200, 400, 1500, 2000, 5000, 50_000):
            patch.setattr(learning, "time", SimpleNamespace(time=lambda: time.time() + seconds))  # noqa: B023
            for call in (BOUNDARY, TURN):
                (layout.cache / call).touch()
                work(layout)
    assert attempts[2:] == [40, 400, 2000]
    assert "parked" in project.memory.status().problems[0]
    assert "parked" in project.hook("SessionStart")["systemMessage"]
    project.wait_for_worker()
    project.memory.consolidate()
    assert texts(project.memory) == [QUAY] and project.memory.status().problems == []


def test_git_clean_takes_no_fact_and_the_next_command_says_what_happened(bare_project):
    project = bare_project
    project.run("init", "--host", "claude")
    project.memory.add(QUAY, "knowledge")
    (project.skill("lessons").parent / "references").mkdir()
    (project.skill("lessons").parent / "references" / "mine.md").write_text(f"My notes.\n\n- {LEDGER}\n")
    project.memory.facts()
    before = {path: path.read_bytes() for path in project.path.glob(".agents/**/*.md")}
    project.git("clean", "-fdxq")

    result = project.run("list")

    assert (
        QUAY in result.stdout and "Restored" in result.stderr and "hooks for Claude Code are missing" in result.stderr
    )
    assert {path: path.read_bytes() for path in project.path.glob(".agents/**/*.md")} == before


def test_git_clean_after_a_crash_takes_no_fact_and_a_worker_that_restores_leaves_word(project):
    project.memory.add(QUAY, "knowledge")
    assert crashes(lambda: project.memory.add(LEDGER, "knowledge"), step=2)
    project.git("clean", "-fdxq")
    project.end_session()
    assert sorted(texts(project.memory)) == [LEDGER, QUAY]
    assert "Restored" in project.hook("SessionStart")["systemMessage"]


def test_a_line_deleted_after_a_crash_is_forgotten_like_any_other(project):
    tell(project.memory, f"Remember that {QUAY}")
    (fact,) = project.memory.facts()
    assert crashes(lambda: project.memory.add(LEDGER), step=2)
    path = project.skill(fact.category)
    path.write_text(path.read_text().replace(fact.bullet, ""))
    assert texts(project.memory) == [LEDGER] and "7100" not in project.memory.load(ASK).text


def test_old_sessions_and_drafts_are_dropped_and_sources_are_capped(project):
    project.memory.add(QUAY)
    project.prompt(ASK, "old")
    (draft := project.skill("lessons").with_name(".SKILL.md.0a1b2c3d.tmp")).touch()
    for path in (draft, *project.cache.glob("sessions/*")):
        os.utime(path, (0, time.time() - (state.SESSION_DAYS + 1) * 86_400))
    project.prompt(ASK, "recent")
    project.memory.record([remember(QUAY, day) for day in range(30)])
    project.memory.consolidate()
    assert len(list(project.cache.glob("sessions/*.json"))) == 1 and not draft.exists()
    assert len(project.memory.why(project.memory.search("Quay")[0].id).sources) == state.MAX_SOURCES


def test_what_is_kept_of_evicted_turns_is_capped_too(project, monkeypatch):
    monkeypatch.setenv("MEMSKILLS_JOURNAL_MB", "0")
    monkeypatch.setattr(journal, "MAX_EVICTED_BYTES", 2000)
    memory = project.memory
    for day in range(12):
        said = [message(f"Is it ready, {number}?", day) for number in range(5)]
        memory.record(said)
        memory.consolidate()
        assert memory.record(said).added == 0
    assert (project.state / "evicted.jsonl").stat().st_size <= 2000
    assert len(json.loads((project.state / "summarized.json").read_bytes())) == 1
