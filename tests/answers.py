"""What a scripted model answers the engine, by the kind of request."""

import json


def note(fact, user_said="", agent_said="", category="knowledge", **more):
    fields = {"turn": 1, "user_said": user_said, "agent_said": agent_said, "fact": fact, "category": category}
    return fields | {"keywords": [], "always": False, "replaces": []} | more


def written(fact, made_from, replaces=(), category="knowledge"):
    fields = {"fact": fact, "category": category, "keywords": [], "always": False}
    return fields | {"from": list(made_from), "replaces": list(replaces)}


def kind_of_request(data):
    kinds = {"turns": "summarize", "talk": "reconcile", "notes": "review", "episode": "procedure"}
    return next((kind for key, kind in kinds.items() if key in data), "describe")


def answer(data, notes=(), **replies):
    """A reply is given by the request's kind, as fields or as a function of the request's data."""
    kind = kind_of_request(data)
    empty = {"summarize": {"notes": list(notes)}, "describe": {"summaries": []}, "procedure": {"new": []}}
    empty = empty.get(kind, {"drop": []})
    reply = replies.get(kind, {})
    return empty | (reply(data) if callable(reply) else reply)


def data_of(request):
    return json.loads(request["messages"][-1]["content"])


def script(server, *notes, **replies):
    """For the litellm engine. Notes whose quotes are not in the turns are dropped, so one script serves many turns."""
    server.script = lambda request: {"text": json.dumps(answer(data_of(request), notes, **replies))}


def asked(server, kind):
    """The data of each request of this kind, but for the model's trial."""
    every = [data for data in map(data_of, server.requests) if kind_of_request(data) == kind]
    return [data for data in every if "dental practices" not in json.dumps(data)]


def key_of(shown, words):
    """The id under which the request shows the fact or note with these words."""
    return next(key for key, value in shown.items() if words in json.dumps(value, ensure_ascii=False))


FALCON = note("Arka has the codename Falcon.", "Its codename is Falcon", keywords=["nickname"])
GOOD = json.dumps({"drop": [], "notes": [FALCON]})  # answers both layers
