"""`consolidate --deep`: every fact meets its nearest neighbours, to merge, correct and name alike."""

from memory_skills.learn.classifier import Plan
from memory_skills.learn.offline.aliases import other_names
from memory_skills.learn.offline.engine import compare
from memory_skills.learn.offline.relations import says_nothing_new, statement
from memory_skills.learn.progress import Progress
from memory_skills.recall.index import FACTS, RULES, Index
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_facts
from memory_skills.store.change import public
from memory_skills.store.facts import ACTIVE, MAX_TAGS, PENDING, Fact, format_bullet, new_id
from memory_skills.store.layout import TRACKED
from memory_skills.text.keywords import rarity
from memory_skills.text.words import terms

_NEIGHBOURS = 4
_COVERED, _RELATED = 0.8, 0.3
_CONTRADICTS, _MAY_CONTRADICT = 0.9, 0.5


def plan_deep(index: Index, progress: Progress) -> Plan:
    tidier = _Tidier(index)
    for done, fact in enumerate(list(tidier.current.values()), 1):
        tidier.meet_neighbours(fact)
        progress("Tidying", done, len(tidier.stored))
    return tidier.finish()


class _Tidier:
    def __init__(self, index: Index) -> None:
        self._index, self._plan = index, Plan()
        self.stored = {fact.id: fact for fact in index.facts(ACTIVE)}  # newest first
        self._order = {fact_id: place for place, fact_id in enumerate(self.stored)}
        self._names = {fact.id: names for fact, names in other_names(list(self.stored.values())).items()}
        self.current = dict(self.stored)

    def meet_neighbours(self, fact: Fact) -> None:
        query = parse_query(self._index, " ".join([fact.text, *self._names.get(fact.id, [])]), expanded=False)
        for hit in rank_facts(self._index, query, (RULES, FACTS), _NEIGHBOURS)[: _NEIGHBOURS + 1]:
            older = hit.item
            if not isinstance(older, Fact) or not {fact.id, older.id} <= self.current.keys():
                continue
            is_comparable = (older.scope, older.extra("speaker")) == (fact.scope, fact.extra("speaker"))
            if is_comparable and self._order[older.id] > self._order[fact.id]:
                self._compare(older, fact)

    def _compare(self, older: Fact, newer: Fact) -> None:
        # Of two wordings, the user's and then the fuller one stays.
        for kept, lesser in sorted(
            [(newer, older), (older, newer)], key=lambda p: (p[0].origin != "user", -len(p[0].text))
        ):
            if self._share(lesser, kept) >= _COVERED and self._is_repeat(lesser, kept):
                self._retire(lesser, kept, "merged")
                return
        if max(self._share(older, newer), self._share(newer, older)) < _RELATED:
            return
        odds = compare(newer, older)["replaces"]
        may_overrule = newer.origin == "user" or older.origin != "user"
        if odds >= _CONTRADICTS and may_overrule and newer.moment > older.moment:
            self._retire(older, newer, "replaced")
        elif odds >= _MAY_CONTRADICT:
            self._ask(older, newer)

    def _share(self, fact: Fact, within: Fact) -> float:
        said = set(statement(fact.text).terms)
        return sum(map(rarity, said & self._known(within))) / (sum(map(rarity, said)) or 1)

    def _known(self, fact: Fact) -> set[str]:
        return set(terms(" ".join([fact.text, *self._names.get(fact.id, [])])))

    def _is_repeat(self, lesser: Fact, kept: Fact) -> bool:
        """No name, number or negation is lost, and nothing is turned around, as in "tabs over spaces"."""
        own, known = statement(lesser.text).terms, self._known(kept)
        shared = [term for term in statement(kept.text).terms if term in own]
        is_in_order = shared == [term for term in own if term in shared] or compare(kept, lesser)["same"] > 0.8
        names = " ".join(name.title() for name in self._names.get(kept.id, []))
        loses_word = any(rarity(term) > 0.6 for term in set(own) - known)
        return is_in_order and not loses_word and says_nothing_new(f"{kept.text} {names}", lesser.text)

    def _retire(self, old: Fact, new: Fact, count: str) -> None:
        kept = self.current[new.id]
        later = max(old, new, key=lambda fact: fact.moment)
        self._plan.change.supersede(old, later, "Merge" if count == "merged" else "Replace")
        kept = kept._replace(
            replaces=(*kept.replaces, old.id), tags=tuple(dict.fromkeys(kept.tags + old.tags))[:MAX_TAGS]
        )
        self.current[new.id] = kept.with_extra("pin", kept.extra("pin") or old.extra("pin"))
        del self.current[old.id]
        self._plan.counts[count] += 1

    def _ask(self, older: Fact, newer: Fact) -> None:
        """Approving the question keeps the newer fact alone."""
        key = new_id(older.id, newer.id)
        question = Fact(
            key, newer.text, newer.category, time=newer.time, tags=newer.tags, replaces=(older.id, newer.id)
        )
        if not self._index.with_id(key):
            self._plan.change.tell("Hold for review", self._plan.change.put(question.with_extra("offer", key), PENDING))
            self._plan.counts["pending"] += 1

    def finish(self) -> Plan:
        change = self._plan.change
        for key, fact in self.current.items():
            named = fact._replace(tags=(*fact.tags, *self._names.get(key, []))[:MAX_TAGS])
            if named != self.stored[key] and not fact.file.startswith(TRACKED):
                change.reword(self.stored[key], format_bullet(public(named)))
                if named.tags != fact.tags:
                    change.tell("Name", fact)
                    self._plan.counts["given other names"] += 1
        return self._plan
