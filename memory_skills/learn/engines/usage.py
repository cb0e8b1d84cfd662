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
    """Whether the model keeps making notes of turns that plainly hold no fact."""
    shown, noted = read_json(layout.state / "junk.json").get(model, (0, 0))
    return bool(noted >= 3 and noted > 0.3 * shown)


def count_junk(layout: Layout, model: str, shown: int, noted: int) -> None:
    tally = read_json(layout.state / "junk.json")
    before = tally.get(model, (0, 0))
    write_json(layout.state / "junk.json", tally | {model: (before[0] + shown, before[1] + noted)}, durable=False)
