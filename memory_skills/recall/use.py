"""When each fact last bore on a prompt, and how often the user has had to repeat it. The brief goes by both."""

from contextlib import suppress
from datetime import date

from memory_skills.errors import BusyError
from memory_skills.store.cache import editing_entry, keep_last, read_entry
from memory_skills.store.layout import Layout

_HALF_LIFE_DAYS = 120

_KEPT = 200


def last_used(layout: Layout) -> dict[str, str]:
    """A day for each id, the latest last."""
    return read_entry(layout, "used")


def note_used(layout: Layout, ids: list[str], today: date) -> None:
    used, day = last_used(layout) if ids else {}, today.isoformat()
    if fresh := {key: day for key in ids if used.get(key) != day}:
        with suppress(OSError, BusyError), editing_entry(layout, "used") as used:
            for key in fresh:
                used.pop(key, None)
            used.update(fresh)
            keep_last(used, _KEPT)


def note_restated(layout: Layout, restated: list[tuple[str, str]]) -> None:
    if restated:
        with editing_entry(layout, "restated") as counts:
            for fact_id, day in restated:
                count, last = counts.pop(fact_id, (0, day))
                counts[fact_id] = count + 1, max(day, last)
            keep_last(counts, _KEPT)


def most_restated(layout: Layout, today: date, limit: int) -> list[str]:
    """Ids, the most often and most lately restated first. One repetition counts for a few months."""
    weights = {
        fact_id: count * 0.5 ** (max((today - date.fromisoformat(day)).days, 0) / _HALF_LIFE_DAYS)
        for fact_id, (count, day) in read_entry(layout, "restated").items()
    }
    return [key for key in sorted(weights, key=weights.__getitem__, reverse=True)[:limit] if weights[key] > 0.25]
