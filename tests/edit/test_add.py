"""Adding a fact on request."""

import pytest

from tests.driver import texts

QUAY = "Quay runs on port 7100."
MOVED = "Quay runs on port 7200."


def test_add_keeps_every_tag_and_says_what_it_knew_or_may_contradict(project):
    tags = [f"tag{number}" for number in range(12)]
    fact = project.memory.add(QUAY, tags=tags)
    assert list(fact.tags) == tags
    assert "known already" in project.run("add", QUAY, "--category", "lessons").stderr
    assert f"forget {fact.id}" in project.run("add", MOVED).stderr


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The museum's adult admission price is £14.", "Child admission is now £7."),
        ("The rate limit is 100 requests a minute for the API.", "The rate limit for webhooks is now 20 requests."),
        ("Migrations must be reversible.", "People rush and forget that migrations must be reversible."),
        ("The VPN is needed for staging.", "New hires just forget that the VPN is needed for staging."),
        ("The build needs Node 20.", "The build needs Node >= 20."),
        ("The offset is 5.", "The offset is -5."),
        ("We deploy to AWS.", "We no longer deploy to Heroku."),
        ("The app supports French.", "The app no longer supports German."),
        ("The API runs on port 8000.", "That's wrong, the docs server is on port 9000."),
    ],
)
def test_adding_a_neighbour_takes_nothing_away(memory, first, second):
    memory.add(first), memory.add(second)
    assert set(texts(memory)) == {first, second}


def test_what_add_leaves_out_is_named(project):
    assert "<private>" in project.run("add", "Wrap secrets in <private> tags before pasting.").stderr
