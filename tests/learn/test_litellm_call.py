"""Real litellm against the scripted model: the room that each kind of model gets, and the price."""

import pytest

from memory_skills.learn.model.litellm_call import HAIKU, ask_litellm, price
from memory_skills.learn.model.replies import Reply, Request
from memory_skills.store.settings import Settings


def ask(server, model, data="Hello."):
    address = server.url if model.startswith("ollama") else f"{server.url}/v1"
    return ask_litellm(Settings(model, address), Request("Take notes.", data, {"type": "object"}))


def test_a_reasoning_model_gets_low_effort_and_room_to_think(server):
    assert ask(server, "openai/gpt-6-luna") == Reply("OK.", 110, pytest.approx(100 * 1e-7 + 10 * 5e-7))
    (request,) = server.requests
    assert request["reasoning_effort"] == "low" and request["max_completion_tokens"] > 8000


def test_an_unlisted_model_that_runs_out_while_thinking_is_asked_again_with_room(server):
    server.script = lambda request: (
        {"text": "OK."} if request["max_tokens"] > 8000 else {"text": "", "finish": "length"}
    )
    assert ask(server, "openai/local") == Reply("OK.", 220, None)


def test_ollama_gets_a_context_that_fits_and_seldom_changes(server):
    for words in (10, 4000, 20_000):
        assert ask(server, "ollama_chat/small", "word " * words).tokens == 110
    assert [request["options"]["num_ctx"] for request in server.requests] == [16_384, 16_384, 65_536]
    assert not any(request["think"] for request in server.requests)


def test_a_login_is_priced_as_haiku():
    assert price("auto", 1000, 100) == price("claude-cli", 1000, 100) == price(HAIKU, 1000, 100) > 0
