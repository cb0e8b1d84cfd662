"""What each note does to the facts, without a model: it is added, repeats one, plainly corrects one or retracts one."""

from collections.abc import Iterator

from memory_skills.lean import replace
from memory_skills.learn.known import Known, is_later, repeats
from memory_skills.learn.notes import as_add
from memory_skills.learn.offline.corrections import Bearing, compare
from memory_skills.learn.offline.requests import bare_correction, targets
from memory_skills.learn.offline.wording import points_back, statements, tidy
from memory_skills.learn.operations import Add, Ask, Confirm, Operation, Retract, Revise
from memory_skills.recall.index import Excerpt
from memory_skills.recall.query import parse_query
from memory_skills.recall.ranking import rank_excerpts
from memory_skills.recall.retired import Retired
from memory_skills.store.facts import ACTIVE, SUPERSEDED, Fact, Note, moment_of, new_id
from memory_skills.store.journal import USER
from memory_skills.store.sources import Source, sources_of
from memory_skills.text.changes import names_a_change, names_a_plain_change
from memory_skills.text.dates import MONTHS, WEEKDAYS
from memory_skills.text.keywords import keywords, rarity, topics, unguessed_tags
from memory_skills.text.kinds import kind_of
from memory_skills.text.sentences import split_sentences
from memory_skills.text.statements import says_nothing_new, statement
from memory_skills.text.words import stem, terms

_RIVALS = 8
_MAY_LAST = 0.6  # an order is given again and again too
_MARGIN = 0.15
_USUAL_TAGS = 8
_SAID_AGAIN = 0.7  # the share of their words that two wordings have in common


def operations_for(notes: list[Note], known: Known) -> Iterator[Operation]:
    for note in notes:
        related = known.related(_with_kinds(note.text))
        if note.is_retraction:
            yield from _retraction(note, related)
        elif correction := bare_correction(note.text):
            yield _objection(note, correction, known)
        elif twin := next((fact for fact in related if repeats(note, fact)), None):
            yield Confirm(twin, as_add(note))
        else:
            yield from _statement(note, [fact for fact in related if _may_conflict(note, fact)], known)


def _with_kinds(text: str) -> str:
    """A change may name only the new thing. What it replaces is another of its kind."""
    kinds = [topic for term in statement(text).terms for topic in topics(term)] if names_a_change(text) else []
    return " ".join([text, *kinds[:4]])


def _statement(note: Note, rivals: list[Fact], known: Known) -> Iterator[Operation]:
    rivals = rivals[:_RIVALS] + [fact for fact in rivals[_RIVALS:] if fact.status == SUPERSEDED]
    bearing = {fact: _on_any_part(note, fact) for fact in rivals}
    # What is added on purpose is kept as worded, and displaces a fact only if it says that something changed.
    is_literal = not note.turn
    corrected = _corrected(note, bearing, known) if names_a_change(note.text) or not is_literal else []
    likeliest = sorted(rivals, key=lambda fact: -bearing[fact].corrects)
    doubted = [fact.id for fact in likeliest if bearing[fact].is_doubted and not is_later(fact, note)]
    is_likely = any(each.is_plain for each in bearing.values())
    if same := next((fact for fact in rivals if bearing[fact].is_same and not is_literal), None):
        yield Confirm(same, as_add(note))
    elif corrected:
        rest = [part for fact in corrected if fact.status == ACTIVE for part in _unchanged_parts(fact, note, known)]
        yield Revise(tuple(corrected), (as_add(_with_inherited_tags(note, corrected)), *rest))
    elif not note.is_tentative or (is_likely and names_a_plain_change(note.text)):
        yield as_add(replace(note, doubts=tuple(doubted[:2]) if note.origin == "user" else ()))
    elif kind_of(note.text).lasting > _MAY_LAST and (earlier := _said_before(note, known)):
        yield Add(note, (earlier, *as_add(note).evidence))


def _corrected(note: Note, bearing: dict[Fact, Bearing], known: Known) -> list[Fact]:
    if note.worded and note.replaces:  # a model saw it, before this engine took over
        return list(filter(None, map(known.get, note.replaces)))
    plain = sorted((fact for fact in bearing if bearing[fact].is_plain), key=lambda fact: -bearing[fact].corrects)
    if certain := [fact for fact in plain if bearing[fact].corrects == 1]:
        return certain
    # To choose between two that fit about as well would be a guess.
    is_clear = len(plain) == 1 or (plain and bearing[plain[0]].corrects > bearing[plain[1]].corrects + _MARGIN)
    return plain[:1] if is_clear else []


def _may_conflict(note: Note, fact: Fact) -> bool:
    if fact.status != ACTIVE and not (fact.status == SUPERSEDED and is_later(fact, note)):
        return False
    if note.turn and note.time == fact.time and not names_a_change(note.text):
        return False  # said in one breath
    # Two people's "I" are two subjects, and a mended command contradicts nothing.
    is_personal = not {"i", "my", "me"}.isdisjoint(fact.text.lower().replace("'", " ").split())
    return (note.speaker == fact.speaker or not is_personal) and not note.is_command


def _parts(fact: Fact) -> list[Fact]:
    return [replace(fact, text=tidy(text)) for sentence in split_sentences(fact.text) for text in statements(sentence)]


def _on_any_part(note: Note, fact: Fact) -> Bearing:
    """A correction of one half of a sentence hardly resembles the whole."""
    halves = _parts(fact) if len(statements(fact.text)) > 1 else []
    return next((each for half in halves if (each := compare(note, half)).is_plain), None) or compare(note, fact)


def _unchanged_parts(fact: Fact, note: Note, known: Known) -> list[Add]:
    """Of a fact that states several things, those that the note leaves standing."""
    parts = _parts(fact)
    others = [part for part in parts if not compare(note, part).is_plain]
    kept = [part for part in others if kind_of(part.text).lasting > 0.7 and not points_back(part.text)]
    if not kept or others == parts or is_later(fact, note):
        return []
    evidence = tuple(sources_of(known.layout, [fact.id])[fact.id])
    return [Add(replace(part, id=new_id(fact.id, part.text), replaces=()), evidence) for part in kept]


def _with_inherited_tags(note: Note, corrected: list[Fact]) -> Note:
    """A correction seldom repeats the words by which its subject was known."""
    older = [fact for fact in corrected if not is_later(fact, note)]
    words = [word for old in older for word in (*keywords(old.text)[:5], *unguessed_tags(old.text, old.tags))]
    inherited = [word for word in words if stem(word) not in statement(note.text).terms and not _is_value(word, older)]
    return replace(note, tags=tuple(dict.fromkeys([*note.tags, *inherited]))[: max(len(note.tags), _USUAL_TAGS)])


def _is_value(word: str, facts: list[Fact]) -> bool:
    """A name or a month may be the very thing that was corrected."""
    is_name = rarity(stem(word)) > 0.95 or any(stem(word) in statement(fact.text).names for fact in facts)
    return is_name or names_a_change(word) or word in MONTHS or word in WEEKDAYS


def _said_before(note: Note, known: Known) -> Source | None:
    """The journal is where a doubted sentence waits for the user to say it again, in another session."""
    own, retired = set(terms(note.text)), Retired(known.index)
    for hit in rank_excerpts(known.index, parse_query(known.index, note.text, expanded=False), 10, None):
        said = hit.item
        if not isinstance(said, Excerpt) or said.role != USER or said.session == note.session:
            continue
        words = set(terms(said.text))
        is_same = len(own & words) >= _SAID_AGAIN * len(own | words) and says_nothing_new(said.text, note.text)
        if is_same and moment_of(said.time) <= note.moment and not retired.behind(said):
            return Source(said.text, said.session, said.time, new_id(said.session, said.time), "user")
    return None


def _retraction(note: Note, related: list[Fact]) -> Iterator[Operation]:
    """Only a request that fits one fact alone deletes anything."""
    topic = set(statement(note.text).terms)
    active = [fact for fact in related if fact.status == ACTIVE]
    fitting = [fact for fact in active if len(topic & set(statement(fact.text).terms)) >= 0.75 * len(topic)]
    if note.worded:
        fitting = [fact for fact in active if fact.text == note.text]
    if len(fitting) == 1 and not is_later(fitting[0], note):
        yield Retract(fitting[0], as_add(note))
    elif fitting:
        yield Ask(tuple(map(Retract, fitting)), as_add(note))


def _objection(note: Note, correction: str, known: Known) -> Operation:
    said, about = as_add(note), note.about
    options = [
        Revise((old,), (Add(_as_correction(note, old, wording), said.evidence),))
        for old, wording in targets(correction, about, known.closest(f"{correction} {about}")).items()
    ]
    unplaced = Revise((), (Add(replace(note, text=f"{about} {note.text}".strip())),))
    return options[0] if len(options) == 1 else Ask(tuple(options or [unplaced]), said)


def _as_correction(note: Note, old: Fact, wording: str) -> Fact:
    return replace(note, text=wording, category=old.category, tags=old.tags, layer=old.layer)
