"""The one quiet line that shows the user, and not the model, what was loaded and learned."""

from memory_skills.recall.index import Index
from memory_skills.store.facts import ACTIVE
from memory_skills.store.reports import News, summary
from memory_skills.text.plain import one_line, shorten

_LINE_CHARS = 90  # of quoted words
_QUOTED = 2


def quiet_line(learned: tuple[str, list[str]], loaded: list[str]) -> str:
    """`learned` is the counts in words, and the facts."""
    counts, facts = learned
    parts = [counts + _quoted(facts, _LINE_CHARS)] if counts else []
    if loaded:
        # Next to what was learned, the count has to do.
        parts.append(f"loaded {len(loaded)}{'' if facts else _quoted(loaded, _LINE_CHARS)}")
    return "; ".join(parts)


def in_words(index: Index, news: News) -> tuple[str, list[str]]:
    """The news holds ids and no words, so nothing that was forgotten or purged since can show."""
    facts = (fact for key in news.ids for fact in index.with_id(key)[:1])
    return summary(news.counts), [fact.text for fact in facts if fact.status == ACTIVE]


def _quoted(texts: list[str], room: int) -> str:
    if not texts:
        return ""
    shown = texts[:_QUOTED]
    quotes = [f"“{shorten(one_line(text).rstrip('.'), room // len(shown))}”" for text in shown]
    return f": {', '.join(quotes)}{', …' * (len(texts) > _QUOTED)}"
