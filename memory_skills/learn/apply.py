"""Carrying out operations: the one place that knows time order, trust, scope, pins and sources."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from memory_skills.errors import MemskillsError
from memory_skills.lean import replace
from memory_skills.learn.known import Known, is_later
from memory_skills.learn.operations import Add, Ask, Confirm, Operation, Retract, Revise
from memory_skills.learn.scope import scoped
from memory_skills.learn.trust import contradicted, credited, is_vouched_for, needs_approval
from memory_skills.recall.index import FACTS, RULES
from memory_skills.recall.recaps import Recap
from memory_skills.store.bullets import format_bullet
from memory_skills.store.change import Change, Verb, placed, tombstone
from memory_skills.store.facts import (
    ACTIVE,
    FORGOTTEN,
    INHERITED,
    NOTED,
    PENDING,
    REJECTED,
    SUPERSEDED,
    Fact,
    Question,
    new_id,
    now,
)
from memory_skills.store.reports import summary
from memory_skills.store.team.shareable import may_go_unasked
from memory_skills.text.dates import end_date

MAX_FACTS = 200_000

_MAX_OPTIONS = 5


@dataclass
class Plan:
    """What some operations do to the memory. Nothing is written until its change goes to the store."""

    change: Change = field(default_factory=Change)
    counts: Counter[str] = field(default_factory=Counter)
    outcomes: dict[str, Fact] = field(default_factory=dict)  # by the id proposed: the fact that now holds it
    touched: list[Fact] = field(default_factory=list)  # stored facts that the plan moves
    restated: list[tuple[str, str]] = field(default_factory=list)  # a fact's id, and the day
    recaps: list[Recap] = field(default_factory=list)


def apply(operations: Iterable[Operation], known: Known, *, is_direct: bool = False) -> Plan:
    """What is asked for directly holds whatever the dates. What was said in talk follows the time it was said."""
    applier = _Applier(known, is_direct)
    for operation in operations:
        match operation:
            case Add():
                applier.revise(Revise((), (operation,)))
            case Revise():
                applier.revise(operation)
            case Confirm():
                applier.confirm(operation)
            case Retract():
                applier.retract(operation)
            case Ask():
                applier.ask(operation)
            case Recap():
                applier.plan.recaps.append(operation)
    plan, sizes = applier.plan, known.index.sizes()
    if plan.counts["learned"] and sizes.get(RULES, 0) + sizes.get(FACTS, 0) + plan.counts["learned"] > MAX_FACTS:
        raise MemskillsError(
            f"A memory holds at most {MAX_FACTS:,} facts. Forget some; nothing new was filed or dropped."
        )
    if len(plan.change.lines) > 1 and not is_direct:
        plan.change.subject = summary(plan.counts).capitalize()
    return plan


class _Applier:
    def __init__(self, known: Known, is_direct: bool) -> None:
        self.plan = Plan()
        self._known, self._is_direct = known, is_direct

    def revise(self, revision: Revise) -> None:
        old = [self._known.current(fact) for fact in revision.old]
        last = max((add.fact for add in revision.new), key=lambda fact: fact.moment, default=_nothing())
        active = [fact for fact in old if fact.status == ACTIVE and fact.id != last.id]
        if kept := next((fact for fact in old if fact.status == ACTIVE and fact.id == last.id), None):
            self._absorb(kept, last, active, revision.is_merge)
            return
        proposals = [fact for fact in old if fact.status in (PENDING, NOTED)]
        for proposal in proposals:
            self._settle(proposal)
        newer = [] if self._is_direct else [fact for fact in old if fact not in proposals and is_later(fact, last)]
        # A teammate's rival correction stays in a tracked file, where only a superseded copy hides it.
        rivals = [fact for fact in proposals if fact.id in last.replaces]
        older = [fact for fact in active if fact not in newer] + rivals
        if any(needs_approval(self._known.index, add.fact, older) for add in revision.new):
            self._hold(revision.new, older)
            return
        is_approval = any(proposal.status == PENDING for proposal in proposals) and self._is_direct
        for add in revision.new:
            self._file(add, older, newer, "Approve" if is_approval else "Learn")
        self.plan.counts["learned"] += 0 if newer else max(len(revision.new) - len(older), 0)
        for fact in older:
            self._supersede(fact, self.plan.outcomes.get(last.id, last), revision.is_merge)

    def confirm(self, confirmation: Confirm) -> None:
        fact, note = confirmation.fact, confirmation.said.fact
        self.plan.outcomes[note.id] = fact
        if fact.status != FORGOTTEN:
            if note.origin == "user" and note.moment != fact.moment:
                self.plan.restated.append((fact.id, note.date))
            self._cite(fact, confirmation.said)
            self.plan.counts["already known"] += 1

    def retract(self, retraction: Retract) -> None:
        fact, said = self._known.current(retraction.fact), retraction.said
        if said and (fact.status != ACTIVE or (is_later(fact, said.fact) and not self._is_direct)):
            return
        if said and said.fact.origin != "user" and fact.origin == "user":
            self.ask(Ask((retraction,), said))
            return
        self._touch(fact)
        self.plan.change.take(fact)
        is_proposal = fact.status == PENDING
        gone = tombstone(fact, REJECTED * is_proposal, said.fact.time if said else "")
        # A question that is turned down must leave no tombstone, which would hide the turns behind a true fact.
        if not isinstance(fact, Question):
            self.plan.change.put(gone, FORGOTTEN)
        self.plan.change.tell("Reject" if is_proposal else "Forget", gone)
        self._known.put(gone, is_new=False)
        self.plan.counts["forgot"] += 1
        self.plan.outcomes[said.fact.id if said else fact.id] = gone

    def ask(self, question: Ask) -> None:
        note = question.said.fact
        for option in question.options[:_MAX_OPTIONS]:
            fact = _question(option, note)
            if not self._known.get(fact.id):
                self._cite(self._put(fact, PENDING, "Hold for review"), question.said)
            self.plan.outcomes[note.id] = placed(fact, PENDING)

    def _absorb(self, kept: Fact, new: Fact, others: list[Fact], is_merge: bool) -> None:
        """A stored fact keeps its line, and takes the others' place or gains tags."""
        for other in others:
            self._supersede(other, replace(kept, time=max(other, kept, key=lambda fact: fact.moment).time), is_merge)
        fact = _inheriting(Fact.of(replace(kept, tags=new.tags)), others)
        fact = replace(fact, bullet=format_bullet(fact))
        self._touch(kept)
        self.plan.change.reword(kept, fact.bullet)
        self._known.put(fact, is_new=False)
        if not others and fact.tags != kept.tags:
            self.plan.change.tell("Name", fact)
            self.plan.counts["given other names" if set(fact.tags) - set(kept.tags) else "rid of guessed tags"] += 1

    def _file(self, add: Add, older: list[Fact], newer: list[Fact], verb: Verb) -> None:
        fact = self._completed(add.fact, older)
        fact = fact if is_vouched_for(add.fact) else credited(fact, older)
        if newer:
            # It arrived late: something said since has already replaced it.
            fact = self._put(replace(fact, until=min(new.date for new in newer)), SUPERSEDED, "File as past")
        elif fact.status == SUPERSEDED:
            fact = self._put(fact, SUPERSEDED, "File as past")
        else:
            fact = self._put(fact, ACTIVE, verb, older[0] if self._is_direct and older else None)
        self._cite(fact, add)
        self.plan.outcomes[add.fact.id] = fact

    def _hold(self, new: tuple[Add, ...], older: list[Fact]) -> None:
        """As one proposal, since approving half of a split would lose the other half."""
        lead = next((add.fact for add in new if add.fact.origin != "user"), new[0].fact)
        whole = Add(
            replace(lead, text=" ".join(add.fact.text for add in new)),
            tuple(source for add in new for source in add.evidence),
        )
        fact = self._completed(whole.fact, [*older, *contradicted(whole.fact, self._known)])
        # The list of pending facts is the project's, so a proposal for the user's store has to say so.
        fact = self._put(replace(fact, wanted_scope="user" * (fact.scope == "user")), PENDING, "Hold for review")
        self._cite(fact, whole)
        self.plan.outcomes |= {add.fact.id: fact for add in new}

    def _completed(self, note: Fact, older: list[Fact]) -> Fact:
        fact = Fact.of(scoped(note, self._known.layout, self._known.index))
        # A note's own `replaces` only hid the old fact until now.
        fact = _inheriting(replace(fact, replaces=()) if note.status == NOTED else fact, older)
        doubted = filter(None, map(self._known.get, fact.doubts))
        if any(old.share == "no" for old in (*older, *doubted)):
            fact = replace(fact, share="no")
        elif any(old.share or old.is_tracked for old in older):
            # The team loses the old version, so it gets the new one, unless that has turned personal.
            fact = replace(fact, share="yes" * may_go_unasked(self._known.layout, fact, ()))
        return replace(fact, ends=end_date(fact.text, fact.date))

    def _settle(self, proposal: Fact) -> None:
        """What was never approved has no past to keep. Of several readings of one remark, only one can hold."""
        offer = offer_of(proposal)
        rivals = [fact for fact in self._known.index.facts(PENDING) if offer_of(fact) == offer] if offer else []
        for fact in dict.fromkeys([proposal, *rivals]):
            self.plan.change.take(fact)

    def _supersede(self, old: Fact, new: Fact, is_merge: bool) -> None:
        self._touch(old)
        self.plan.change.supersede(old, new, "Merge" if is_merge else "Replace")
        self._known.put(replace(old, status=SUPERSEDED, until=new.date), is_new=False)
        self.plan.counts["merged" if is_merge else "replaced"] += 1

    def _touch(self, fact: Fact) -> None:
        if fact.id not in self._known.changed:
            self.plan.touched.append(fact)

    def _put(self, fact: Fact, status: str, verb: Verb, in_place_of: Fact | None = None) -> Fact:
        change = self.plan.change
        fact = change.put_in_place_of(in_place_of, fact) if in_place_of else change.put(fact, status)
        change.tell(verb, fact)
        self._known.put(fact, is_new=True)
        self.plan.counts["pending"] += status == PENDING
        return fact

    def _cite(self, fact: Fact, said: Add) -> None:
        self.plan.change.sources += [source.row(fact.id) for source in said.evidence]


def _question(option: Revise | Retract, note: Fact) -> Question:
    meant = option.fact if isinstance(option, Retract) else option.new[0].fact
    text = f"Forget: {meant.text}" if isinstance(option, Retract) else meant.text
    question = Question(new_id(note.id, text), text, meant.category, PENDING, note.time, meant.tags, note.origin)
    if isinstance(option, Retract):
        return replace(question, forgets=meant.id)
    return replace(question, replaces=tuple(old.id for old in option.old), offer=note.id)


def offer_of(fact: Fact) -> str:
    return fact.offer if isinstance(fact, Question) else ""


def _inheriting(fact: Fact, older: list[Fact]) -> Fact:
    held = {name: value for old in (*older, fact) for name in INHERITED if (value := getattr(old, name))}
    aside = fact.aside or " ".join(old.aside for old in older if old.aside)
    return replace(
        fact, replaces=tuple(dict.fromkeys([*fact.replaces, *(old.id for old in older)])), aside=aside, **held
    )


def _nothing() -> Fact:
    """Stands for the successor of a fact that ends today, with none."""
    return Fact("", "", "", time=now())
