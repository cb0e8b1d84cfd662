"""What background work leaves for the user: news for the next session start, and the last failure."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from memory_skills.errors import BusyError
from memory_skills.lean import NamedTuple
from memory_skills.store.cache import editing_entry, keep_last, read_entry, take_entry, write_entry
from memory_skills.store.facts import now
from memory_skills.store.files import Json, touch
from memory_skills.store.layout import Layout
from memory_skills.text.secrets import redact

# Seconds that the worker waits after each failure in a row. After the last, the work is parked.
RETRY_PAUSES = (0, 30, 300, 1800, 86_400)
_MAX_WARNINGS = 10
_MAX_NEWS = 10


class News(NamedTuple):
    counts: dict[str, int]
    ids: list[str]  # of the facts that were learned last, newest first


def add_news(layout: Layout, counts: dict[str, int], ids: Iterable[str] = ()) -> None:
    if any(counts.values()):
        with editing_entry(layout, "news") as news:
            newest = [*ids, *news.pop("ids", [])][:_MAX_NEWS]
            news.update(Counter(news) + Counter(counts), ids=newest)


def take_news(layout: Layout) -> News:
    counts = take_entry(layout, "news")
    return News(counts, counts.pop("ids", []))


def leave_warnings(layout: Layout, warnings: list[str]) -> None:
    """For the worker, which has nobody to tell."""
    if warnings:
        with editing_entry(layout, "warnings") as waiting:
            waiting.update(dict.fromkeys(warnings))
            keep_last(waiting, _MAX_WARNINGS)


def take_notices(layout: Layout) -> list[str]:
    """What the user is told at a session start. A warning is told once, a failure for as long as it lasts."""
    notices = list(take_entry(layout, "warnings"))
    if failure := last_failure(layout, "learning"):
        notices.append(f"Turns are waiting: {failure['cause']} {retry_advice(failure)}")
    if last_failure(layout, "history"):
        notices.append("Changes are saved, but cannot be committed to the history. Run `memskills doctor`.")
    return notices


def retry_advice(failure: Json) -> str:
    parked = f"The work is parked for a day after {failure['count']} failures. "
    return f"{parked if failure['count'] >= len(RETRY_PAUSES) else ''}Retry with `memskills consolidate`."


def summary(counts: dict[str, int]) -> str:
    """Such as "learned 3, replaced 1"."""
    ordered = sorted(counts.items(), key=lambda pair: (pair[0] != "learned", pair[0] != "replaced"))
    return ", ".join(f"{what} {count}" for what, count in ordered if count)


def record_failure(layout: Layout, where: str, cause: str, **details: object) -> None:
    """`where` is "learning", "hook" or "history". On a full disk this fails too, which must not hide the cause."""
    with suppress(OSError, BusyError):
        count = last_failure(layout, where).get("count", 0) + 1
        failure = {"time": now(), "cause": redact(cause)[:600], "count": count, **details}
        write_entry(layout, f"{where}-failure", failure)


def record_success(layout: Layout) -> None:
    clear_failure(layout, "learning")
    write_entry(layout, "success", {"time": now()})


def note_call(layout: Layout, host: str) -> None:
    """The file's time is the record, which costs a hook no write."""
    with suppress(OSError):
        touch(layout.cache / f"called-{host}")


def last_calls(layout: Layout) -> dict[str, float]:
    """When each agent last called a hook, in seconds since 1970."""
    return {path.name.removeprefix("called-"): path.stat().st_mtime for path in layout.cache.glob("called-*")}


def last_success(layout: Layout) -> str:
    return str(read_entry(layout, "success").get("time", ""))


def last_failure(layout: Layout, where: str) -> Json:
    return read_entry(layout, f"{where}-failure")


def clear_failure(layout: Layout, where: str) -> None:
    take_entry(layout, f"{where}-failure")


def scrub_reports(layout: Layout, reveals: Callable[[str], bool]) -> None:
    for name in ("warnings", "learning-failure", "hook-failure", "history-failure"):
        if reveals(json.dumps(read_entry(layout, name), ensure_ascii=False)):
            take_entry(layout, name)
