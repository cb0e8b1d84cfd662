"""What the user is shown, and the model is not."""

from tests.driver import context_of, tell


def test_the_user_is_told_once_what_was_learned_and_the_model_is_not(project):
    tell(project.memory, "The billing service listens on port 8443.")
    project.hook("SessionStart", source="startup")
    project.turn("The billing service now listens on port 9443. Priya owns the search indexer.")
    project.end_session()

    start = project.hook("SessionStart", "two", source="startup")

    assert start["systemMessage"].startswith("memskills: learned 1, replaced 1: “")
    assert "Priya owns" in start["systemMessage"] and "9443" in start["systemMessage"]
    assert "learned" not in context_of(start)
    assert "learned" not in project.hook("SessionStart", "three", source="startup").get("systemMessage", "")


def test_the_user_sees_what_was_learned_and_loaded_unless_that_is_off(shop, monkeypatch):
    secret = "Our staging database lives on a host called marlin-db-07."
    tell(shop.memory, "The billing service listens on port 48213.", secret)
    shop.memory.purge(next(fact for fact in shop.memory.facts() if "marlin" in fact.text))
    start = shop.hook("SessionStart")
    line = start["systemMessage"]
    assert "learned 2: “The billing service listens on port 48213”" in line and "marlin" not in line
    assert "\n" not in line and "learned" not in context_of(start)
    question = {"prompt": "Which port does billing use?"}
    assert "loaded 1: “The billing service" in shop.hook("UserPromptSubmit", "two", **question)["systemMessage"]
    monkeypatch.setenv("MEMSKILLS_NOTICES", "off")
    assert list(shop.hook("UserPromptSubmit", "three", **question)) == ["hookSpecificOutput"]
    shop.memory.pause()
    assert shop.hook("SessionStart", "four")["systemMessage"].startswith("memskills: Paused")
    shop.memory.resume()
    shop.end_session()
