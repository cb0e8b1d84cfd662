"""`consolidate --dry-run`."""

from tests.driver import message

PORTS = [
    f"The billing service {verb} port {port}."
    for verb, port in (("listens on", 8001), ("moved to", 8002), ("now listens on", 8003))
]


def test_a_dry_run_shows_the_change_and_stores_nothing(memory):
    memory.record([message(PORTS[0])])
    assert memory.consolidate(dry_run=True).changes == [f"Learn: {PORTS[0]}"]
    assert (memory.facts(), memory.status().queued_turns) == ([], 1)
