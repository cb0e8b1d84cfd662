"""Changing facts as they were seen, and browsing them."""

from datetime import date

import pytest

from memory_skills import ConflictError, MemskillsError
from memory_skills.apps.web.charts import growth_chart
from memory_skills.store.layout import user_layout
from tests.driver import ARKA, Project, tell, texts

QUAY, GOOSE = "Quay runs on port 7100.", "All our migrations go through goose."
MOVED = "Quay runs on port 7200."


@pytest.mark.parametrize("call", ["forget", "purge", "pin", "move", "update"])
def test_a_fact_that_was_corrected_since_it_was_read_is_left_alone(memory, call):
    seen = memory.add(QUAY)
    latest = memory.update(memory.update(seen, MOVED), "Quay runs on port 7300.")
    with pytest.raises(ConflictError, match="7300") as refusal:
        getattr(memory, call)(seen, *{"move": ["lessons"], "update": ["Mine."]}.get(call, []))
    assert [refusal.value.current] == memory.facts() == [latest]


def test_a_conflict_finds_a_reworded_bullet_without_an_id_and_reports_a_deleted_one(project, memory):
    project.type(f"- {QUAY}\n- {GOOSE}\n")
    goose, quay = memory.facts()
    project.skill("knowledge").write_text(f"- {MOVED}\n")
    for seen, current in ((quay, MOVED), (goose, None)):
        with pytest.raises(ConflictError) as refusal:
            memory.update(seen, "Mine.")
        assert getattr(refusal.value.current, "text", None) == current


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


def test_an_agent_cannot_retag_or_move_the_users_fact_unasked(memory):
    fact = memory.add(QUAY)
    assert memory.update(fact, QUAY, tags=["deploy"], agent=True, category="preferences").status == "pending"
    assert memory.facts() == [fact]


def test_proposals_are_rejected_together_and_an_active_fact_is_not(project, memory):
    ids = [memory.add(f"Always run the {tool} first.", agent=True).id for tool in ("linter", "formatter")]
    project.run("review", "--reject", ids[0], "--reject", ids[1])
    assert memory.pending() == []
    memory.undo()
    assert {entry.fact.id for entry in memory.pending()} == set(ids)
    with pytest.raises(MemskillsError, match="not pending"):
        memory.reject([memory.add(QUAY)])


def test_browsing_matches_half_words_stems_tags_and_other_scripts(memory):
    for text in (GOOSE, "Zoë owns the café app.", "請求サービスはポート8001で動く。", "Отчёты хранятся в Postgres."):
        memory.add(text, tags=["ops"] if text == GOOSE else [])
    for query, word in {"MIGR goo": "goose", "migrating": "goose", "ops": "goose", "zoe cafe": "Zoë"}.items():
        assert [word in fact.text for fact in memory.browse(query).facts] == [True], query
    assert memory.browse("請求").total == memory.browse("отчеты").total == 1
    closest = memory.browse("which tool does our schema migrations")
    assert closest.is_approximate and closest.facts[0].text == GOOSE


def test_a_filter_counts_what_its_other_values_would_leave(memory):
    for text in (QUAY, "Quay is written in Go.", "Timur owns Quay."):
        memory.add(text, "knowledge", ["infra"])
    memory.add(GOOSE, "lessons", ["infra"])
    listing = memory.browse(category="knowledge", tag="infra", offset=2)
    assert (listing.total, [fact.text for fact in listing.facts]) == (3, [QUAY])
    assert listing.counts["category"] == {"knowledge": 3, "lessons": 1} and listing.counts["topic"] == {"quay": 3}


def test_the_chart_counts_a_corrected_fact_once(memory):
    tell(memory, "The billing service listens on port 8001.", day=1)
    tell(memory, "The billing service moved to port 8002.", GOOSE, day=4)
    bars = growth_chart(memory.facts(status="all"), date(2026, 3, 6)).bars
    assert [bars[f"2026-03-0{day}"]["knowledge"] for day in range(1, 7)] == [0, 1, 1, 1, 2, 2]


def test_a_reworded_line_is_not_contradicted_by_the_turn_behind_it(project, memory):
    tell(memory, ARKA)
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace("Timur owns", "Olga owns"))
    loaded = memory.load("Who owns Arka?").text
    assert "Olga" in loaded and "Timur" not in loaded
    memory.undo()
    assert "Timur" in memory.load("Who owns Arka?").text
    memory.undo()
    memory.purge(memory.search("Olga")[0])
    assert project.files_holding("Timur owns") == []


def test_a_forgotten_fact_takes_its_earlier_versions_with_it(project, memory):
    tell(memory, QUAY)
    latest = memory.update(memory.update(memory.facts()[0], MOVED), "Quay runs on port 7300.")
    assert "7100" in memory.load("Which port did Quay use before?").text
    memory.forget(latest)
    assert "Quay runs" not in memory.load("Which port did Quay use before?").text
    memory.purge(latest.id)
    assert project.files_holding("port 7100") == project.files_holding("port 7200") == []


def test_a_late_approval_replaces_what_holds_by_then(memory):
    fact = memory.add(QUAY)
    proposal = memory.update(fact, MOVED, agent=True)
    mine = memory.update(fact, "Quay runs on port 7300.")
    assert memory.pending()[0].would_replace == [mine]
    memory.approve(proposal)
    assert texts(memory) == [MOVED]


def test_add_keeps_every_tag_and_says_what_it_knew_or_may_contradict(project):
    tags = [f"tag{number}" for number in range(12)]
    fact = project.memory.add(QUAY, tags=tags)
    assert list(fact.tags) == tags
    assert "known already" in project.run("add", QUAY, "--category", "lessons").stderr
    assert f"forget {fact.id}" in project.run("add", MOVED).stderr


def test_doctor_does_not_call_missing_hooks_ok(project):
    assert "none     hooks" in project.run("doctor").stdout


def test_an_agent_gains_no_right_to_a_fact_by_restating_it_or_having_first_said_it(project, memory):
    tell(memory, QUAY)
    restated = memory.update(memory.facts()[0], QUAY, agent=True)
    confirmed = memory.update(memory.add(GOOSE, agent=True), GOOSE)
    corrected = memory.add("The proxy is Envoy.", "knowledge", agent=True)
    project.skill("knowledge").write_text(project.skill("knowledge").read_text().replace("is Envoy", "is Caddy"))
    for fact in (restated, confirmed, corrected):
        assert memory.update(fact.id, f"Something else about {fact.id}.", agent=True).status == "pending"


def test_editing_an_outdated_proposal_leaves_one_version(memory):
    fact = memory.add(QUAY)
    proposal = memory.update(fact, MOVED, agent=True)
    memory.update(fact, "Quay runs on port 7300.")
    proposal = memory.update(proposal, "Quay runs on port 7400.", agent=True)
    assert texts(memory) == ["Quay runs on port 7300."]
    memory.update(proposal, "Quay runs on port 7500.")
    assert texts(memory) == ["Quay runs on port 7500."]


def test_a_purge_reaches_the_store_that_a_fact_was_moved_from(project, memory):
    project.run("init", "--user", "--host", "claude")
    memory.purge(memory.move(memory.add("My doctor is Zorblat Quux.", scope="user"), scope="project"))
    assert Project(user_layout().root).files_holding("Zorblat") == project.files_holding("Zorblat") == []


def test_a_purge_reaches_a_shared_fact_that_was_pinned(project, memory):
    project.run("init", "--share", "--host", "claude")
    fact = memory.add(QUAY)
    memory.consolidate()
    memory.purge(memory.pin(fact.id))
    assert memory.facts(status="all") == []
    memory.consolidate()
    assert project.files_holding("port 7100") == []
