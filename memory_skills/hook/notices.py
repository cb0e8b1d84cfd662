"""What the user is shown, and not the model: what was loaded and learned, and the offer of a model."""

import os

from memory_skills import hosts
from memory_skills.recall.index import Index
from memory_skills.store.facts import ACTIVE
from memory_skills.store.layout import Layout, user_layout
from memory_skills.store.reports import News, summary
from memory_skills.store.settings import AUTO, OFFLINE, read_settings, save_settings, saved_settings
from memory_skills.text.plain import one_line, shorten

_LINE_CHARS = 90  # of quoted words
_QUOTED = 2

_OFFER = (
    "Notes are taken offline, which keeps only plain statements. A light model on your {title} login does far better, "
    "for at most about 2,000 tokens a turn. To switch: memskills init --model auto"
)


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


def is_learned_offline(layout: Layout, host_name: str) -> bool:
    model = read_settings(layout).model
    return model == OFFLINE or (model == AUTO and host_name not in hosts.LOGINS)


def offer_of_a_model(layout: Layout, host_name: str) -> str:
    """Once, to a user who has never been asked: nothing is sent to a model without their consent."""
    saved = saved_settings(user_layout()) | saved_settings(layout)
    if host_name not in hosts.LOGINS or {"model", "offered_auto"} & saved.keys() or os.environ.get("MEMSKILLS_MODEL"):
        return ""
    save_settings(layout, offered_auto=True)
    return _OFFER.format(title=hosts.host_named(host_name).TITLE)
