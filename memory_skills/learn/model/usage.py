"""What the model calls of each day have used, and how each model did in its trial."""

from collections import Counter
from datetime import date
from itertools import islice

from memory_skills.store.cache import editing_entry, read_entry
from memory_skills.store.files import Json
from memory_skills.store.journal import USER, Journal
from memory_skills.store.layout import Layout
from memory_skills.store.settings import Settings

_DAYS_KEPT = 30
_THRIFTY_TOKENS = 1600  # a turn; the rest of the promised 2,000 is for the session's end
_SHARING_TURNS = 4
_TURNS_TO_RETRIAL = {True: 20, False: 500}  # by whether it failed


def usage_today(layout: Layout) -> Json:
    return {"calls": 0, "tokens": 0, "turns": 0, "dollars": 0} | _days(layout).get(date.today().isoformat(), {})


def usage_of_month(layout: Layout) -> Counter[str]:
    days = [usage for day, usage in _days(layout).items() if (date.today() - date.fromisoformat(day)).days < _DAYS_KEPT]
    return sum(map(Counter, days), Counter())


def calls_by_day(layout: Layout) -> dict[str, int]:
    return {day: usage["calls"] for day, usage in _days(layout).items()}


def count_usage(layout: Layout, **used: float) -> None:
    today = {name: count + used.get(name, 0) for name, count in usage_today(layout).items()}
    _save(layout, days=dict(sorted((_days(layout) | {date.today().isoformat(): today}).items())[-_DAYS_KEPT:]))


def is_capped(layout: Layout, settings: Settings) -> bool:
    return bool(usage_today(layout)["calls"] >= settings.daily_calls)


def is_over_budget(layout: Layout) -> bool:
    usage = usage_today(layout)
    return bool(usage["tokens"] > _THRIFTY_TOKENS * usage["turns"])


def should_share_a_call(layout: Layout) -> bool:
    """Most of a call for one turn is its instructions. So while the day's average is high, a turn waits for others."""
    prompts = (entry for entry in Journal(layout).queued() if entry.message and entry.message.role == USER)
    return is_over_budget(layout) and len(list(islice(prompts, _SHARING_TURNS))) < _SHARING_TURNS


def weak_models(layout: Layout) -> list[str]:
    return [name for name, (has_failed, _) in _trials(layout).items() if has_failed]


def is_trial_due(layout: Layout, model: str) -> bool:
    return bool(_trials(layout).get(model, (False, 0))[1] <= 0)


def record_trial(layout: Layout, model: str, *, has_failed: bool) -> None:
    _save(layout, trials=_trials(layout) | {model: (has_failed, _TURNS_TO_RETRIAL[has_failed])})


def count_turns(layout: Layout, model: str, turns: int) -> None:
    count_usage(layout, turns=turns)
    has_failed, left = _trials(layout).get(model, (False, 0))
    _save(layout, trials=_trials(layout) | {model: (has_failed, left - turns)})


def _days(layout: Layout) -> dict[str, Json]:
    return dict(read_entry(layout, "usage").get("days", {}))


def _trials(layout: Layout) -> Json:
    """For each model: whether it failed, and the turns left until it is tried again."""
    return dict(read_entry(layout, "usage").get("trials", {}))


def _save(layout: Layout, **parts: Json) -> None:
    with editing_entry(layout, "usage") as usage:
        usage.update(parts)
