"""Nothing acknowledged is lost among many writers."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from skills_ref import validate

from memory_skills.learn.notes import scratch_notes
from memory_skills.store.filenames import CATEGORIES
from memory_skills.store.locating import locate
from memory_skills.store.store import Store
from tests.answers import asked, note, script, written
from tests.driver import remember, texts, unrelated
from tests.recording import recorded_texts

QUAY = "Quay runs on port 7100."
LEDGER = "Oona owns the ledger."
KOTLIN = "Billing is written in Kotlin."
# Says when its imports are done, so that the kill falls in the work.
CONSOLIDATE_FOREVER = """
from memory_skills import Memory
print(flush=True)
while True:
    Memory.init().consolidate()
"""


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
    assert len([text for text in recorded_texts(project) if text.startswith("Remember")]) == 16
    assert [validate(project.skill(category).parent) for category in CATEGORIES] == [[]] * 4
    assert project.memory.status().problems == [] and Store(locate(project.path)).history.is_sound()


def test_twenty_saves_at_once_are_all_kept(project):
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda number: project.memory.add(unrelated(number)), range(20)))
    assert sorted(texts(project.memory)) == sorted(map(unrelated, range(20)))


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
    added = []
    memory.consolidate(progress=once_classified(lambda: added.append(memory.add(QUAY))))
    assert added and texts(memory) == [QUAY]


def test_a_note_forgotten_while_it_is_being_filed_stays_forgotten_until_undone(project):
    memory, layout = project.memory, locate(project.path)
    memory.record([remember(QUAY)])
    memory.consolidate(progress=once_classified(lambda: memory.forget(scratch_notes(layout)[0].id)))
    assert texts(memory) == []
    memory.undo()
    memory.consolidate()
    assert texts(memory) == [QUAY]
