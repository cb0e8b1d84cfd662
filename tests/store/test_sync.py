import random
import subprocess
import time

import pytest

from memory_skills.store.files import signature
from tests.driver import MEMSKILLS, Project, message, tell, texts, wait_until

QUAY = "Quay runs on port 7100."


@pytest.fixture
def remote(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    return str(tmp_path / "remote.git")


@pytest.fixture
def machines(tmp_path, remote):
    projects = [Project.create(tmp_path / name) for name in ("laptop", "desktop")]
    projects[0].init().add(QUAY)
    for project in projects:
        project.run("sync", remote)
    return projects


def settle(*projects):
    for project in (*projects, *projects):
        project.memory.sync()


def test_both_machines_keep_what_either_learned_corrected_and_forgot(machines, remote):
    laptop, desktop = machines
    tell(laptop.memory, "Invoices are sent on Mondays.", "Grep for the word xylophone.")
    laptop.memory.add("Quay now runs on port 7200.")
    laptop.memory.record([message("Remember that the kiln is called Smaug.")])
    doomed = desktop.memory.add("Priya owns the search frontend.")
    with desktop.skill("knowledge").open("a") as file:
        file.write("\nSome prose of mine.\n")
    settle(laptop, desktop)
    laptop.memory.forget(doomed.id)
    settle(laptop, desktop)
    for project in machines:
        assert sorted(texts(project.memory)) == ["Invoices are sent on Mondays.", "Quay now runs on port 7200."]
        assert "Some prose of mine." in project.skill("knowledge").read_text("utf-8")
        assert project.json("sync")["project"] == {"url": remote, "received": 0, "sent": 0}
    sent = subprocess.run(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=remote, capture_output=True).stdout
    assert b"Mondays" in sent and b"xylophone" not in sent and b"Smaug" not in sent


def test_two_corrections_of_one_fact_go_to_review(machines):
    for project, port in zip(machines, (7200, 7300), strict=True):
        project.memory.add(f"Quay now runs on port {port}.")
    settle(*machines)
    laptop, desktop = (project.memory for project in machines)
    assert texts(laptop) == [] and len(desktop.facts(status="pending")) == 2
    desktop.approve([fact for fact in desktop.facts(status="pending") if "7300" in fact.text])
    settle(*machines)
    assert texts(laptop) == ["Quay now runs on port 7300."] and laptop.facts(status="pending") == []


def test_a_purged_fact_does_not_come_back_and_is_forgotten_elsewhere(machines):
    laptop, desktop = machines
    assert "remote.git" in laptop.run("forget", laptop.memory.facts()[0].id, "--purge").stdout
    settle(laptop, desktop)
    assert texts(laptop.memory) == texts(desktop.memory) == []


def test_offline_or_rejected_it_says_so_and_loses_nothing(machines, remote, tmp_path):
    laptop, desktop = machines
    laptop.memory.add("Invoices are sent on Mondays.")
    hook = tmp_path / "remote.git/hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho closed for the night; exit 1\n")
    hook.chmod(0o755)
    assert "closed for the night" in laptop.run("sync", exits=1).stderr
    hook.unlink()
    assert "Cannot reach" in laptop.run("sync", tmp_path / "nowhere.git", exits=1).stderr
    settle(laptop, desktop)
    assert len(texts(desktop.memory)) == 2


def test_the_user_store_goes_to_the_remote_named_for_it(tmp_path, remote, monkeypatch):
    for name in ("laptop", "desktop"):
        monkeypatch.setenv("MEMSKILLS_HOME", str(tmp_path / f"{name}-home"))
        project = Project.create(tmp_path / name)
        project.run("init", "--user", "--host", "claude")
        project.run("add", f"I speak {len(name)} languages.", "--category", "identity")
        project.run("sync", "--user", remote)
    assert [fact.scope for fact in project.memory.facts()] == ["user", "user"]


def test_three_machines_making_random_changes_end_alike(tmp_path, remote):
    chance = random.Random(5)
    memories = [Project.create(tmp_path / name).init() for name in "abc"]
    alive = set()
    for step in range(36):
        memory = chance.choice(memories)
        if chance.random() < 0.4:
            memory.sync(remote)
        elif chance.random() < 0.3 and memory.facts():
            alive.discard(memory.forget(chance.choice(memory.facts()).id).text)
        else:
            alive.add(memory.add(f"Host node{step}x sits in rack {step}.", "knowledge").text)
    for memory in memories * 2:
        memory.sync(remote)
    assert [sorted(texts(memory)) for memory in memories] == [sorted(alive)] * 3


def test_undo_does_not_take_away_what_sync_brought(machines):
    assert "sync" in machines[1].run("undo", exits=1).stderr
    settle(*machines)
    machines[0].memory.add("Invoices are sent on Mondays.")
    machines[0].memory.undo()
    assert texts(machines[0].memory) == [QUAY]


def test_a_sync_that_is_killed_at_any_moment_loses_nothing(machines):
    laptop, desktop = machines
    for number in range(6):
        for project in machines:
            project.memory.add(f"Host {project.path.name}{number}x sits in rack {number}.", "knowledge")
        desktop.memory.sync()
        with subprocess.Popen([*MEMSKILLS, "sync"], cwd=laptop.path) as process:
            # The fetch is where its work on the store begins.
            before = signature(fetched := laptop.state / "history/.git/refs/sync/fetched")
            wait_until(lambda: signature(fetched) != before or process.poll() is not None)  # noqa: B023
            time.sleep(0.02 * number)
            process.kill()
    settle(laptop, desktop)
    assert sorted(texts(laptop.memory)) == sorted(texts(desktop.memory)) and len(texts(laptop.memory)) == 13
