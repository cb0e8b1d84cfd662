"""The answer to "when did that happen?". Its imports are too slow for every question."""

import re
from datetime import date

from memory_skills.recall.index import Excerpt, Index
from memory_skills.store.facts import Fact
from memory_skills.store.layout import Layout
from memory_skills.store.sources import sources_of
from memory_skills.text.dates import pin_dates

_DATED = r"(?i)\d{4}-\d\d|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|last \w+|ago)\b"


def dating(index: Index, layout: Layout, fact: Fact) -> list[Excerpt]:
    """A fact has the day on which it was said. When the thing happened is often only in the message behind it."""
    sources = sources_of(layout, [fact.id])[fact.id][:2]
    said = (each for source in sources for each in index.said_at(source.session, source.time))
    dated = (each._replace(text=pin_dates(each.text, date.fromisoformat(each.time[:10]))) for each in said)
    return [each for each in dated if re.search(_DATED, each.text)][:2]
