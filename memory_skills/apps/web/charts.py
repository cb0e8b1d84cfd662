"""The overview's two bar charts, as numbers for a template to draw."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date, timedelta

from memory_skills.values import ACTIVE, CATEGORIES, Fact

_BARS, _LEAST_BARS = 30, 14


@dataclass(frozen=True)
class Chart:
    bars: dict[str, dict[str, int]]  # by day, the parts of a bar from the bottom up

    @property
    def top(self) -> int:
        return max(sum(parts.values()) for parts in self.bars.values())


def growth_chart(facts: list[Fact], today: date) -> Chart:
    """How many facts held on each of some evenly spaced days, from the first fact until today."""
    # A fact is dated in UTC, where it may be tomorrow already. One without a date has always held.
    last = today.isoformat()
    facts = [fact for fact in facts if fact.status == ACTIVE or fact.until]
    first = min((fact.date for fact in facts if fact.date), default=last)
    step = max((today - date.fromisoformat(first)).days // (_BARS - 1) + 1, 1)
    days = _days_until(today, step)
    days = days[min(max(bisect_left(days, first) - 1, 0), len(days) - _LEAST_BARS) :]
    bars: dict[str, dict[str, int]] = {day: {} for day in days}
    for category in CATEGORIES:
        own = [fact for fact in facts if fact.category == category]
        began = sorted(min(fact.date, last) for fact in own)
        ended = sorted(min(max(fact.until, fact.date), last) for fact in own if fact.status != ACTIVE)
        for day in days:
            bars[day][category] = bisect_right(began, day) - bisect_right(ended, day)
    return Chart(bars)


def calls_chart(calls: dict[str, int], today: date) -> Chart:
    return Chart({day: {"calls": calls.get(day, 0)} for day in _days_until(today, 1)})


def _days_until(today: date, step: int) -> list[str]:
    gaps = (back * step for back in reversed(range(_BARS)))
    return [(today - timedelta(days=gap)).isoformat() for gap in gaps if gap < today.toordinal()]
