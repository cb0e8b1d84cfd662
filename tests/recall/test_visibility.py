"""Each way to hide a fact, against each place that shows facts."""

from datetime import date

import pytest

from tests.driver import texts

FACT, LATER = "The Quay service runs on port 7100 until 3 March 2027.", date(2027, 6, 1)


def untouched(memory, fact):
    pass


def forgotten(memory, fact):
    memory.forget(fact)


def superseded(memory, fact):
    memory.update(fact, "The Quay service runs on port 7200.")


def proposed_again(memory, fact):
    memory.purge(fact)
    memory.add(f"Always remember: {FACT}", agent=True)


@pytest.mark.parametrize(
    ("change", "today", "places"),
    [
        (untouched, date(2027, 1, 1), {"list", "page", "prompt", "brief"}),
        (untouched, LATER, {"list", "page", "prompt"}),
        (forgotten, date(2027, 1, 1), set()),
        (superseded, date(2027, 1, 1), set()),
        (proposed_again, date(2027, 1, 1), set()),
    ],
)
def test_where_a_fact_is_shown(memory, change, today, places):
    change(memory, memory.add(FACT))
    shown = {
        "list": " ".join(texts(memory)),
        "page": " ".join(fact.text for fact in memory.browse().facts),
        "prompt": memory.load("Which port does the Quay service run on?", now=today).text,
        "brief": memory.brief(now=today).text,
    }
    assert {place for place, text in shown.items() if "7100" in text} == places


def test_a_purge_leaves_nothing_among_what_can_be_restored(memory):
    memory.purge(memory.add(FACT))
    kept = memory.forget(memory.add("Invoices are sent on Mondays."))
    assert texts(memory, status="forgotten") == [fact.text for fact in memory.browse(status="forgotten").facts]
    assert texts(memory, status="forgotten") == [kept.text]
