"""Floors under the scores of the committed scenarios and conversations, a few points below what is measured."""

import pytest

from bench.field_table import FIELD, conversations_in, measure_field
from bench.scenario import SCENARIOS, Scenario
from bench.scenarios_table import score
from bench.systems import Memskills

# At least: checkpoints, silent, kept, category. At most: junk, stale.
FLOORS = {
    "backend": (69, 90, 86, 80, 10, 50),
    "mobile": (64, 90, 77, 80, 6, 45),
    "games-ja": (65, 85, 84, 82, 8, 58),
    "devops-ru": (74, 90, 86, 88, 12, 29),
    "audio": (66, 90, 83, 83, 10, 50),
    "shop-ru": (61, 90, 87, 78, 15, 67),
}


@pytest.mark.parametrize("name", FLOORS)
def test_a_scenario_keeps_its_quality(name):
    scenario = Scenario.read(SCENARIOS / name)
    figures = score(scenario, Memskills(scenario.messages))
    least = dict(zip(("checkpoints", "silent", "kept", "category"), FLOORS[name][:4], strict=True))
    most = dict(zip(("junk", "stale"), FLOORS[name][4:], strict=True))
    assert all(figures[metric] >= floor for metric, floor in least.items()), figures
    assert all(figures[metric] <= ceiling for metric, ceiling in most.items()), figures


def test_messy_conversations_leave_few_facts_and_most_rules_that_matter():
    figures = measure_field(conversations_in(FIELD))
    assert figures["precision"] >= 35 and figures["false_rules"] <= 8, figures
    assert figures["kept_user"] >= 45 and figures["stored"] <= 55, figures
    assert figures["quiet"] >= 80 and figures["chars"] <= 100, figures
