"""Checking what a program passes to `Memory`."""

from collections.abc import Iterable
from datetime import date, datetime
from os import PathLike
from pathlib import Path

from memory_skills.errors import MemskillsError
from memory_skills.learn.scope import SCOPES
from memory_skills.store.facts import Fact, is_time
from memory_skills.store.filenames import CATEGORIES

NO_USER_STORE = "There is no user store. Create it with `memskills init --user`."


def as_folder(path: str | PathLike[str]) -> Path:
    if not Path(path).is_dir():
        raise MemskillsError(f"{path} is not a folder. Create the project's folder first.")
    return Path(path)


def as_day(day: date | str) -> date:
    if isinstance(day, str):
        if not is_time(day):
            raise MemskillsError(f"{day!r} is not a date. Write it as 2026-03-02.")
        day = datetime.fromisoformat(day)
    return day.date() if isinstance(day, datetime) else day


def as_tags(tags: Iterable[str]) -> list[str]:
    """A lone string is one tag, and not its letters."""
    return [tags] if isinstance(tags, str) else list(tags)


def as_facts(facts: str | Fact | Iterable[str | Fact]) -> list[str | Fact]:
    listed = [facts] if isinstance(facts, str | Fact) else list(facts)
    if not all(isinstance(fact, str | Fact) for fact in listed):
        raise MemskillsError("Pass facts or their ids. Each entry of `pending()` has its fact in `.fact`.")
    return listed


def check_category(category: str | None) -> None:
    if category not in (None, *CATEGORIES):
        raise MemskillsError(f"There is no category {category!r}. Choose one of {', '.join(CATEGORIES)}.")


def check_scope(scope: str | None) -> None:
    if scope not in (None, *SCOPES):
        raise MemskillsError(f"There is no scope {scope!r}. Choose one of {', '.join(SCOPES)}.")


def check_counts(*counts: int) -> None:
    if min(counts) < 0:
        raise MemskillsError("A limit or an offset cannot be negative.")
