"""The words that each fact rests on. They stay in private state, and never travel with the fact."""

from collections.abc import Collection

from memory_skills.lean import NamedTuple
from memory_skills.store.files import Json, read_rows
from memory_skills.store.layout import Layout
from memory_skills.store.state import SOURCES


class Source(NamedTuple):
    quote: str
    session: str  # empty for a fact that was added by hand
    time: str
    turn: str = ""  # the message's id
    by: str = ""  # "user" or "agent"; if empty, whoever the fact is from
    worded: str = ""  # the model that wrote the fact from it

    def row(self, fact_id: str) -> Json:
        return {"fact": fact_id} | {name: value for name, value in self._asdict().items() if value}


def sources_of(layout: Layout, fact_ids: Collection[str]) -> dict[str, list[Source]]:
    found: dict[str, dict[tuple[str, str], Source]] = {fact_id: {} for fact_id in fact_ids}
    for row, _ in read_rows(layout.state / SOURCES):
        if row.get("fact") in found:
            source = Source(*(row.get(name, "") for name in Source._fields))
            found[row["fact"]][source.turn, source.quote] = source
    return {fact_id: list(sources.values()) for fact_id, sources in found.items()}
