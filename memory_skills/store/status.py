"""What background work leaves for the user: news for the next session start, and the last failure."""

from collections import Counter
from datetime import datetime

from memory_skills.store.files import Json, read_bytes, read_json, signature, write_json
from memory_skills.store.layout import SCRATCH, Layout
from memory_skills.text.secrets import redact

DELETED_BY_HAND = "deleted by hand"


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def has_hand_edits(layout: Layout) -> bool:
    signatures = {name: signature(layout.path(name)) for name in layout.skill_files()}
    return signatures != read_json(layout.state / "committed.json")


def add_news(layout: Layout, counts: dict[str, int]) -> None:
    if any(counts.values()):
        path = layout.state / "news.json"
        write_json(path, Counter(read_json(path)) + Counter(counts), durable=False)


def take_notices(layout: Layout) -> list[str]:
    """What the user is told at a session start. News is told once, a failure for as long as it lasts."""
    path = layout.state / "news.json"
    news = read_json(path)
    path.unlink(missing_ok=True)
    deleted = news.pop(DELETED_BY_HAND, 0)
    notices = [f"{summary(news)}."] if news else []
    if deleted:
        notices.append(
            f"Forgot {deleted} whose line was deleted from the files; `memskills undo` reverts the last change."
        )
    if failure := last_failure(layout, "learning"):
        notices.append(f"Turns are waiting: {failure['cause']} Retry with `memskills consolidate`.")
    return notices


def has_notes(layout: Layout) -> bool:
    return b"\n- " in read_bytes(layout.path(SCRATCH))


def summary(counts: dict[str, int]) -> str:
    """Such as "learned 3, replaced 1"."""
    return ", ".join(f"{what} {count}" for what, count in counts.items() if count)


def record_failure(layout: Layout, where: str, cause: str, model: str = "") -> None:
    """`where` is "learning", "hook" or "history"."""
    count = last_failure(layout, where).get("count", 0) + 1
    failure = {"time": now(), "cause": redact(cause)[:600], "count": count, "model": model}
    write_json(layout.state / f"{where}-failure.json", failure, durable=False)


def record_success(layout: Layout) -> None:
    clear_failure(layout, "learning")
    write_json(layout.state / "success.json", {"time": now()}, durable=False)


def last_success(layout: Layout) -> str:
    return str(read_json(layout.state / "success.json").get("time", ""))


def last_failure(layout: Layout, where: str) -> Json:
    return read_json(layout.state / f"{where}-failure.json")


def clear_failure(layout: Layout, where: str) -> None:
    (layout.state / f"{where}-failure.json").unlink(missing_ok=True)
