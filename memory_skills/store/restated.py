"""How often the user has said a fact again. Private, so that a repetition changes no skill file."""

from datetime import date

from memory_skills.store.files import read_json, write_json
from memory_skills.store.layout import Layout

_KEPT = 200
_HALF_LIFE_DAYS = 120


def note_restated(layout: Layout, restated: list[tuple[str, str]]) -> None:
    if restated:
        counts = read_json(layout.state / "restated.json")
        for fact_id, day in restated:
            count, last = counts.pop(fact_id, (0, day))
            counts[fact_id] = count + 1, max(day, last)
        write_json(layout.state / "restated.json", dict(list(counts.items())[-_KEPT:]), durable=False)


def most_restated(layout: Layout, today: date, limit: int) -> list[str]:
    """Ids, the most often and most lately restated first. One repetition counts for a few months."""
    weights = {
        fact_id: count * 0.5 ** (max((today - date.fromisoformat(day)).days, 0) / _HALF_LIFE_DAYS)
        for fact_id, (count, day) in read_json(layout.state / "restated.json").items()
    }
    return [key for key in sorted(weights, key=weights.__getitem__, reverse=True)[:limit] if weights[key] > 0.25]
