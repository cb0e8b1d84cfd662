"""Finding what was said, whether or not it became a fact."""

from memory_skills.recall.index import Excerpt, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_excerpts
from memory_skills.recall.visibility import Retired
from memory_skills.store.facts import ACTIVE, FORGOTTEN, SUPERSEDED, Fact, new_id
from memory_skills.store.journal import AGENT, USER, Journal
from memory_skills.store.layout import Layout
from memory_skills.text.plain import shorten
from memory_skills.text.sentences import split_sentences

SAID = "said"
_LINE_CHARS = 400


def search_history(index: Index, layout: Layout, text: str, limit: int, *, pasted: bool) -> list[Fact]:
    """In the shape of facts, with the category `said`. What was forgotten is left out."""
    query = parse_query(index, text, expanded=False)
    hits = rank_excerpts(index, query, max(limit, 20), None)
    worded = [hit for hit in hits if any(not query.concepts[place].is_subject for place in hit.earned)]
    found = [hit.item for hit in worded if isinstance(hit.item, Excerpt) and hit.score >= 0.4 * worded[0].score]
    retired, facts = Retired(index), dict[tuple[str, str], Fact]()
    for said in (_with_every_word(layout, text, limit) if pasted else []) + found:
        if len(facts) < limit and not ((old := retired.behind(said)) and old.status == FORGOTTEN):
            origin, status = "user" if said.role == USER else "agent", SUPERSEDED if old else ACTIVE
            extras = (("session", said.session),)
            fact = Fact(new_id(said.time, said.text), said.text, SAID, status, said.time, origin=origin, extras=extras)
            facts.setdefault((said.time, said.text), fact._replace(file="journal"))
    return list(facts.values())


def _with_every_word(layout: Layout, text: str, limit: int) -> list[Excerpt]:
    """Newest first, from the journal itself: the index has no code, no pasted text and none of an agent's rules."""
    words, found = text.casefold().split(), []
    for said in (entry.message for entry in Journal(layout).read({}) if words):
        if said and said.role in (USER, AGENT) and all(map(said.content.casefold().__contains__, words)):
            best = max(split_sentences(said.content), key=lambda each: sum(map(each.casefold().__contains__, words)))
            start = max(best.casefold().find(words[0]) - _LINE_CHARS // 2, 0) if len(best) > _LINE_CHARS else 0
            found.append(
                Excerpt(0, said.session, said.time, said.role, said.name, shorten(best[start:], _LINE_CHARS), 0)
            )
    return found[::-1][: 2 * limit]
