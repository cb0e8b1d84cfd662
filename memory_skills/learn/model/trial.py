"""Telling a weak model from outside: by what it notes in a few made-up turns, of which only one holds a fact."""

import json

from memory_skills.bundled import template_path
from memory_skills.learn.engine import Turn
from memory_skills.learn.notes import Note
from memory_skills.store.journal import AGENT, USER, Message

_WITH_A_FACT = "4"
_FORGIVEN = 1


def trial_turns() -> list[Turn]:
    rows = json.loads(template_path("prompts/trial.json").read_bytes())
    return [
        Turn(Message(str(place), "", USER, row["user"]), Message(str(place), "", AGENT, row["agent"]))
        for place, row in enumerate(rows)
    ]


def has_failed(notes: list[Note]) -> bool:
    return len({note.source.session for note in notes} - {_WITH_A_FACT}) > _FORGIVEN
