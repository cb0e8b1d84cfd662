"""From the environment, the project's private state, then the user's: never from a file that arrives with a clone."""

import json
import os
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.lean import NamedTuple
from memory_skills.store.files import Json, decode, read_bytes, write_json
from memory_skills.store.layout import Layout, home, user_layout
from memory_skills.text.plain import digest

OFFLINE, AUTO = "offline", "auto"
_OFF = ("0", "false", "no", "off")


class Settings(NamedTuple):
    model: str = OFFLINE
    api_base: str = ""
    timeout: float = 300  # seconds for one model call
    daily_calls: float = 500
    idle_seconds: float = 300
    journal_mb: float = 50
    notices: str = "on"  # the line that says what was loaded and learned

    @property
    def shows_notices(self) -> bool:
        return self.notices.lower() not in _OFF


def is_disabled() -> bool:
    return os.environ.get("MEMSKILLS_DISABLE", "").lower() not in ("", *_OFF)


def read_settings(layout: Layout) -> Settings:
    # What the developer has chosen for their own memory is not for their app's users.
    saved = ({} if layout.is_of_app_user else saved_settings(user_layout())) | saved_settings(layout)
    values: Json = {}
    for name, default in Settings._field_defaults.items():
        variable = f"MEMSKILLS_{name.upper()}"
        value = getattr(layout.chosen, name, "") or os.environ.get(variable) or saved.get(name, default)
        values[name] = str(value) if isinstance(default, str) else _number(variable, str(value))
    return Settings._make(values.values())


def saved_settings(layout: Layout) -> Json:
    path = _path(layout)
    try:
        return dict(json.loads(decode(read_bytes(path)).strip() or "{}"))
    except (ValueError, TypeError, RecursionError) as error:
        raise MemskillsError(
            f"{path} is not valid JSON: {error}. Mend it, or delete it and run `memskills init`."
        ) from None


def save_settings(layout: Layout, **values: object) -> bool:
    """Returns whether that changed anything."""
    saved = saved_settings(layout)
    if saved | values != saved:
        write_json(_path(layout), saved | values)
    return saved | values != saved


def _path(layout: Layout) -> Path:
    if not layout.is_in_project:
        return layout.state / "settings.json"
    # This state folder is among the project's files, and may have come with them in an archive.
    return home() / "projects" / f"{digest(decode(read_bytes(layout.state / 'id')))}.json"


def _number(variable: str, value: str) -> float:
    try:
        if (number := float(value)) >= 0:
            return number
    except ValueError:
        pass
    raise MemskillsError(f"{variable} is {value!r}. Set it to a number, 0 or more.")
