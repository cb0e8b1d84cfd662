"""A fact that has changed since it was read is left alone."""

import pytest

from memory_skills import ConflictError

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."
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
