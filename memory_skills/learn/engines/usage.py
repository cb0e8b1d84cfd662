"""Model calls made today, and how well the model has refused junk."""

from datetime import date

from memory_skills.store.files import Json, read_json, write_json
from memory_skills.store.layout import Layout


def usage_today(layout: Layout) -> Json:
    saved, today = read_json(layout.state / "usage.json"), date.today().isoformat()
    return saved if saved.get("day") == today else {"day": today, "calls": 0, "tokens": 0}


def count_usage(layout: Layout, *, calls: int = 0, tokens: int = 0) -> None:
    usage = usage_today(layout)
    usage |= {"calls": usage["calls"] + calls, "tokens": usage["tokens"] + tokens}
    write_json(layout.state / "usage.json", usage, durable=False)


def is_weak(layout: Layout, model: str) -> bool:
    """Whether much of what the model has noted was plainly junk."""
    notes, junk = read_json(layout.state / "junk.json").get(model, (0, 0))
    return bool(junk >= 3 and junk > 0.3 * notes)


def count_junk(layout: Layout, model: str, notes: int, junk: int) -> None:
    tally = read_json(layout.state / "junk.json")
    before = tally.get(model, (0, 0))
    write_json(layout.state / "junk.json", tally | {model: (before[0] + notes, before[1] + junk)}, durable=False)
