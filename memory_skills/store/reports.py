"""What background work leaves for the user: news for the next session start, and the last failure."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memory_skills.lean import NamedTuple
from memory_skills.store.facts import now
from memory_skills.store.files import Json, read_json, touch, write_json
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
        earlier = read_json(path := layout.state / "news.json")
        newest = [*ids, *earlier.pop("ids", [])][:_MAX_NEWS]
        write_json(path, {**(Counter(earlier) + Counter(counts)), "ids": newest}, durable=False)


def take_news(layout: Layout) -> News:
    counts = _take(layout.state / "news.json")
    return News(counts, counts.pop("ids", []))


def leave_warnings(layout: Layout, warnings: list[str]) -> None:
    """For the worker, which has nobody to tell."""
    if warnings:
        path = layout.state / "warnings.json"
        write_json(path, dict.fromkeys([*read_json(path), *warnings][-_MAX_WARNINGS:]), durable=False)


def take_notices(layout: Layout) -> list[str]:
    """What the user is told at a session start. A warning is told once, a failure for as long as it lasts."""
    notices = list(_take(layout.state / "warnings.json"))
    if failure := last_failure(layout, "learning"):
        notices.append(f"Turns are waiting: {failure['cause']} {retry_advice(failure)}")
    if last_failure(layout, "history"):
        notices.append("Changes are saved, but cannot be committed to the history. Run `memskills doctor`.")
    return notices


def _take(path: Path) -> Json:
    if content := read_json(path):
        path.unlink(missing_ok=True)
    return content


def retry_advice(failure: Json) -> str:
    parked = f"The work is parked for a day after {failure['count']} failures. "
    return f"{parked if failure['count'] >= len(RETRY_PAUSES) else ''}Retry with `memskills consolidate`."


def summary(counts: dict[str, int]) -> str:
    """Such as "learned 3, replaced 1"."""
    ordered = sorted(counts.items(), key=lambda pair: (pair[0] != "learned", pair[0] != "replaced"))
    return ", ".join(f"{what} {count}" for what, count in ordered if count)


def record_failure(layout: Layout, where: str, cause: str, **details: object) -> None:
    """`where` is "learning", "hook" or "history". On a full disk this fails too, which must not hide the cause."""
    with suppress(OSError):
        count = last_failure(layout, where).get("count", 0) + 1
        failure = {"time": now(), "cause": redact(cause)[:600], "count": count, **details}
        write_json(layout.state / f"{where}-failure.json", failure, durable=False)


def record_success(layout: Layout) -> None:
    clear_failure(layout, "learning")
    write_json(layout.state / "success.json", {"time": now()}, durable=False)


def note_call(layout: Layout, host: str) -> None:
    """The file's time is the record, which costs a hook no write."""
    with suppress(OSError):
        touch(layout.state / f"called-{host}")


def last_calls(layout: Layout) -> dict[str, float]:
    """When each agent last called a hook, in seconds since 1970."""
    return {path.name.removeprefix("called-"): path.stat().st_mtime for path in layout.state.glob("called-*")}


def last_success(layout: Layout) -> str:
    return str(read_json(layout.state / "success.json").get("time", ""))


def last_failure(layout: Layout, where: str) -> Json:
    return read_json(layout.state / f"{where}-failure.json")


def clear_failure(layout: Layout, where: str) -> None:
    # On a read-only disk, even removing a file that is not there is an error.
    if (path := layout.state / f"{where}-failure.json").exists():
        path.unlink(missing_ok=True)
