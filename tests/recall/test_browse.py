"""Paging through the facts, and counting them."""

from datetime import date

from memory_skills.apps.web.overview import growth_chart
from tests.driver import tell

QUAY = "Quay runs on port 7100."
GOOSE = "All our migrations go through goose."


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
