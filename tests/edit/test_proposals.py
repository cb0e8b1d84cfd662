"""What an agent proposes, and what approving or rejecting it changes."""

import asyncio

import pytest
from mcp import Client

from memory_skills import ConflictError, MemskillsError
from memory_skills.apps.mcp_server import build_server
from tests.driver import pending, take_note, tell, texts

QUAY = "Quay runs on port 7100."
ALWAYS = "Always deploy on Fridays."
NEVER = "Never deploy on Fridays."
GOOSE = "All our migrations go through goose."
MOVED = "Quay runs on port 7200."


def test_rejecting_a_rule_leaves_its_opposite_in_scratch_to_be_learned(memory):
    proposal = memory.add(ALWAYS, agent=True)
    take_note(memory, NEVER)
    memory.reject(proposal)
    memory.consolidate()
    assert texts(memory) == [NEVER] and memory.log()[1].changes == [("Reject", ALWAYS)]


def test_an_agent_forgets_its_own_fact_but_only_asks_to_forget_the_users(project, memory):
    rule, own = memory.add(NEVER), memory.add(QUAY, agent=True)

    async def forget(fact):
        async with Client(build_server(project.path)) as client:
            return (await client.call_tool("forget_memory", {"memory_id": fact.id})).structured_content["deleted"]

    assert [asyncio.run(forget(fact)) for fact in (rule, rule, own)] == [False, False, True]
    assert texts(memory) == [NEVER] and pending(memory) == [f"Forget: {NEVER}"]
    memory.approve(memory.facts(status="pending"))
    assert texts(memory) == []


@pytest.mark.parametrize("scope", [None, "user"])
def test_an_approved_rule_keeps_its_scope(project, memory, scope):
    project.run("init", "--user", "--host", "claude")
    (fact,) = memory.approve(memory.add("Always keep answers short, as I prefer.", agent=True, scope=scope))
    assert fact.scope == (scope or "project") and memory.facts() == [fact]


def test_of_two_rival_corrections_approved_at_once_one_holds(memory):
    fact = memory.add(QUAY)
    rivals = [memory.update(fact.id, f"Quay runs on port {port}.", agent=True) for port in (7200, 7300)]
    memory.approve(rivals)
    assert texts(memory) == [rivals[0].text] and memory.pending()[0].would_replace == memory.facts()


@pytest.mark.parametrize("users_came_first", [True, False])
def test_a_proposal_that_contradicts_the_user_shows_that_before_it_replaces_anything(memory, users_came_first):
    users_came_first and memory.add(NEVER)
    proposal = memory.add(ALWAYS, agent=True)
    if not users_came_first:
        memory.add(NEVER)
        with pytest.raises(ConflictError, match=NEVER):
            memory.approve(proposal)
    assert [fact.text for fact in memory.pending()[0].would_replace] == texts(memory) == [NEVER]
    memory.approve(proposal.id)
    assert texts(memory) == [ALWAYS]


def test_a_reworded_proposal_is_the_users_own_and_no_duplicate(memory):
    (fact,) = memory.approve(memory.add(ALWAYS, tags=["weekday"], agent=True), "Always tag releases.")
    assert "weekday" not in fact.tags and [each.quote for each in memory.why(fact).sources] == [fact.text]
    memory.approve(memory.add("Always tag things.", agent=True), "Always tag releases.")
    assert texts(memory, status="all") == [fact.text]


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


def test_a_late_approval_replaces_what_holds_by_then(memory):
    fact = memory.add(QUAY)
    proposal = memory.update(fact, MOVED, agent=True)
    mine = memory.update(fact, "Quay runs on port 7300.")
    assert memory.pending()[0].would_replace == [mine]
    memory.approve(proposal)
    assert texts(memory) == [MOVED]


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
