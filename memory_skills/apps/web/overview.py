"""Whether it is working; then how the memory has grown, what is waiting, and what the model has been asked."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date, timedelta

from starlette.responses import Response

from memory_skills.apps.web.visit import Visit
from memory_skills.text.plain import plural
from memory_skills.values import ACTIVE, CATEGORIES, SUPERSEDED, Fact, Report, Status, moment_of, title_of

_BARS, _LEAST_BARS = 30, 14


@dataclass(frozen=True)
class Caller:
    title: str
    time: str
    advice: str  # if none of its turns was recorded lately


def overview(visit: Visit) -> Response:
    """Comes at once with the quick checks. Its script then asks for the slow ones, which call no model."""
    memory, today = visit.memory, date.today()
    state = memory.status()
    report = memory.doctor(calls_model=False) if visit.form.get("check") else None
    return visit.page(
        "overview.html",
        state=state,
        report=report,
        problems=_problems(report) if report else state.problems,
        callers=_callers(state),
        growth=growth_chart(memory.facts() + memory.facts(status=SUPERSEDED), today),
        calls=calls_chart(state.calls_by_day, today),
    )


def fix(visit: Visit) -> Response:
    fixed = visit.memory.doctor(fix=True, calls_model=False).fixed
    return visit.done(f"Fixed {plural(len(fixed), 'problem')}." if fixed else "Nothing could be fixed.", "/overview")


def try_model(visit: Visit) -> Response:
    problems = visit.memory.doctor().problems["engine"]
    return visit.done("The model did not pass." if problems else "The model answered well.", "/overview", problems)


def consolidate(visit: Visit) -> Response:
    # Only the command writes into files that the repository tracks.
    return visit.done(f"{visit.memory.consolidate(share=False).summary.capitalize()}.", visit.back)


def _problems(report: Report) -> list[str]:
    return [problem for found in report.problems.values() for problem in found]


def _callers(state: Status) -> list[Caller]:
    """The latest first."""
    calls = sorted(state.last_calls.items(), key=lambda call: -moment_of(call[1]))
    return [Caller(title_of(name), moment, state.silent.get(name, "")) for name, moment in calls]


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
