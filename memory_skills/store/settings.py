"""Settings come from the environment, then from private state: never from a file that arrives with a clone."""

import os
from typing import NamedTuple

from memory_skills.errors import MemskillsError
from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout


class Settings(NamedTuple):
    model: str = "offline"
    api_base: str = ""
    timeout: float = 300  # seconds for one model call
    daily_calls: float = 500
    idle_seconds: float = 300
    journal_mb: float = 50


def is_disabled() -> bool:
    return os.environ.get("MEMSKILLS_DISABLE", "") not in ("", "0")


def read_settings(layout: Layout) -> Settings:
    saved = read_json(layout.state / "settings.json")
    values = {}
    for name, default in Settings._field_defaults.items():
        variable = f"MEMSKILLS_{name.upper()}"
        value = os.environ.get(variable) or saved.get(name, default)
        values[name] = value if isinstance(default, str) else _number(variable, value)
    return Settings._make(values.values())


def save_model(layout: Layout, model: str, api_base: str) -> bool:
    """Returns whether that changed anything."""
    path = layout.state / "settings.json"
    saved = read_json(path)
    if (chosen := saved | {"model": model, "api_base": api_base}) != saved:
        write_json(path, chosen)
    return chosen != saved


def has_saved_model(layout: Layout) -> bool:
    return "model" in read_json(layout.state / "settings.json")


def _number(variable: str, value: str) -> float:
    try:
        if (number := float(value)) >= 0:
            return number
    except ValueError:
        pass
    raise MemskillsError(f"{variable} is {value!r}. Set it to a number, 0 or more.")
