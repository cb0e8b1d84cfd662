"""Model calls made each day, and how well the model has refused junk."""

from datetime import date

from memory_skills.store.files import Json, read_json, write_json
from memory_skills.store.layout import Layout

_DAYS_KEPT = 30


def usage_today(layout: Layout) -> Json:
    return {"calls": 0, "tokens": 0} | _days(layout).get(date.today().isoformat(), {})


def calls_by_day(layout: Layout) -> dict[str, int]:
    return {day: usage["calls"] for day, usage in _days(layout).items()}


def count_usage(layout: Layout, *, calls: int = 0, tokens: int = 0) -> None:
    usage = usage_today(layout)
    today = {date.today().isoformat(): {"calls": usage["calls"] + calls, "tokens": usage["tokens"] + tokens}}
    days = sorted((_days(layout) | today).items())[-_DAYS_KEPT:]
    write_json(layout.state / "usage.json", {"days": dict(days)}, durable=False)


def _days(layout: Layout) -> dict[str, Json]:
    return dict(read_json(layout.state / "usage.json").get("days", {}))


def is_weak(layout: Layout, model: str) -> bool:
    """Whether much of what the model has noted was plainly junk."""
    notes, junk = read_json(layout.state / "junk.json").get(model, (0, 0))
    return bool(junk >= 3 and junk > 0.3 * notes)


def count_junk(layout: Layout, model: str, notes: int, junk: int) -> None:
    tally = read_json(layout.state / "junk.json")
    before = tally.get(model, (0, 0))
    write_json(layout.state / "junk.json", tally | {model: (before[0] + notes, before[1] + junk)}, durable=False)
