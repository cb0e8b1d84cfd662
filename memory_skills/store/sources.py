"""The words that each fact rests on. They stay in private state, and never travel with the fact."""

from collections.abc import Collection
from dataclasses import dataclass

from memory_skills.store.files import read_rows
from memory_skills.store.layout import SOURCES, Layout


@dataclass(frozen=True)
class Source:
    quote: str
    session: str  # empty for a fact that was added by hand
    time: str


def sources_of(layout: Layout, fact_ids: Collection[str]) -> dict[str, list[Source]]:
    found: dict[str, dict[tuple[str, str], Source]] = {fact_id: {} for fact_id in fact_ids}
    for row, _ in read_rows(layout.state / SOURCES):
        if row.get("fact") in found:
            found[row["fact"]][row["turn"], row["quote"]] = Source(row["quote"], row["session"], row["time"])
    return {fact_id: list(sources.values()) for fact_id, sources in found.items()}
