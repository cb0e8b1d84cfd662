"""Skill files that were kept apart come back into the project."""

import shutil

import pytest

from memory_skills import Memory
from memory_skills.hosts.install.agents import install
from memory_skills.store.filenames import SKILL_FOLDERS
from memory_skills.store.locating import locate
from memory_skills.store.private_skills import make_private
from memory_skills.store.store import Store
from tests.driver import Project, unrelated
from tests.project.folders import KOTLIN, LEDGER, QUAY, know, known

INVOICES = "Invoices are sent on Mondays."


@pytest.mark.parametrize("deleted", [QUAY, LEDGER])
def test_a_detached_memory_is_healed_with_what_both_sides_gained(project, deleted):
    project.run("init", "--host", "claude")
    know(project, QUAY, unrelated(1), unrelated(2), LEDGER)
    make_private(layout := locate(project.path), SKILL_FOLDERS)
    Store(layout).create()
    memory = Memory(Store(layout))
    memory.add(KOTLIN, "knowledge")
    memory.forget(memory.search(unrelated(1))[0])
    install("claude", layout)
    skill = project.skill("knowledge")
    lines = [line for line in skill.read_text().splitlines(True) if deleted not in line]
    skill.write_text("".join(lines).replace(unrelated(2), unrelated(3)) + f"- {INVOICES}\n\nMy own prose.\n")

    assert "Mondays" in project.prompt("When are invoices sent?")
    assert set(known(project)) == {QUAY, LEDGER, KOTLIN, INVOICES, unrelated(3)} - {deleted}
    linked = (project.path / ".claude/skills/memory-knowledge/SKILL.md").read_text()
    assert linked == skill.read_text() and KOTLIN in linked and "My own prose." in linked
    assert project.git("status", "--porcelain") == ""


def test_a_fact_that_was_purged_while_the_memory_was_detached_does_not_come_back(project):
    know(project, QUAY, LEDGER)
    make_private(layout := locate(project.path), SKILL_FOLDERS)
    memory = Memory(Store(layout))
    memory.purge(memory.search("Oona")[0])
    assert known(project) == [QUAY] and project.files_holding("Oona") == []


def test_a_copy_of_a_detached_memory_forgets_nothing_when_it_is_healed(project, tmp_path):
    know(project, QUAY)
    make_private(layout := locate(project.path), SKILL_FOLDERS)
    Memory(Store(layout)).add(KOTLIN, "knowledge")
    copy = Project(shutil.copytree(project.path, tmp_path / "copy", copy_function=shutil.copy))
    assert known(copy) == [KOTLIN, QUAY] and KOTLIN in copy.skill("knowledge").read_text()
