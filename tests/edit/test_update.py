"""Rewording, retagging and moving a fact."""

import pytest

from memory_skills.store.layout import user_layout
from tests.driver import context_of, texts

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."
MOVED = "Quay runs on port 7200."
CORRECTED = "Quay now runs on port 7200."


def test_an_edit_stays_on_its_line_and_a_new_fact_stays_out_of_a_section(project, memory):
    project.type(f"## Network\n- Hosts\n  - {QUAY}\n- The proxy is Envoy.\n")
    memory.update(memory.search("Quay")[0], MOVED)
    memory.add(GOOSE)
    lines = [line.partition(" (")[0] for line in project.skill("knowledge").read_text().splitlines() if line]
    assert lines[-5:] == [f"- {GOOSE}", "## Network", "- Hosts", f"  - {MOVED}", "- The proxy is Envoy."]


def test_new_tags_category_or_scope_keep_the_id_and_take_one_commit(project, memory):
    project.run("init", "--user", "--host", "claude")
    fact, commits = memory.add(QUAY, tags=["network"]), len(memory.log())
    changed = memory.update(fact, QUAY, tags=[], category="lessons", scope="user")
    assert memory.facts(status="all") == [changed] and len(memory.log()) == commits + 1
    assert (changed.id, changed.tags, changed.category, changed.scope) == (fact.id, (), "lessons", "user")
    memory.update(changed, MOVED, scope="project")
    assert [(each.text, each.scope) for each in memory.facts()] == [(MOVED, "project")]
    assert QUAY not in (user_layout().skills / "memory-lessons" / "SKILL.md").read_text()


@pytest.mark.parametrize(
    "line", [f"- {QUAY} <!-- ask Oona -->", f"- {QUAY} (2026-03-02) <!-- k3f9a2x7 --> <!-- ask Oona -->"]
)
def test_a_persons_comment_stays_a_comment(project, memory, line):
    project.type(f"{line}\n")
    memory.update(memory.update(memory.facts()[0], QUAY, tags=["network"]), CORRECTED)
    assert project.skill("knowledge").read_text().endswith("--> <!-- ask Oona -->\n")
    assert texts(memory) == [CORRECTED] and "Oona" not in context_of(project.hook("SessionStart"))
